"""Functions and models whose counters and fusions are known; see expected/."""

import torch
from torch import nn


def no_break(x):
    return x.sin().cos() + 1


def one_break(x):
    x = x.sin()
    torch._dynamo.graph_break()
    return x.cos()


def two_breaks_same_reason(x):
    x = x.sin()
    torch._dynamo.graph_break()
    x = x.cos()
    torch._dynamo.graph_break()
    return x.exp()


def two_distinct_reasons(x):
    x = x.sin()
    torch._dynamo.graph_break()
    x = x.cos()
    print(end="")
    return x.exp()


def two_ops(x):
    return x.sin() + 1


def data_dependent_branch(x):
    x = x.sin()
    if x.sum() > 0:
        return x.cos()
    return x.exp()


def break_inside_loop(x):
    for _ in range(3):
        x = x.sin()
        torch._dynamo.graph_break()
    return x


def nested(x):
    return one_break(x + 1) * 2


# A function, the length of each call's input, and what is compiled before the measurement.
DYNAMO = {
    "no_break": (no_break, (4,), None),
    "one_break": (one_break, (4,), None),
    "two_breaks_same_reason": (two_breaks_same_reason, (4,), None),
    "two_distinct_reasons": (two_distinct_reasons, (4,), None),
    "recompile_on_new_shape": (two_ops, (4, 8), None),
    "data_dependent_branch": (data_dependent_branch, (4,), None),
    "break_inside_loop": (break_inside_loop, (4,), None),
    "nested": (nested, (4,), None),
    "already_compiled": (one_break, (4,), one_break),
    "reason_seen_before": (two_breaks_same_reason, (4,), one_break),
}


def dynamo_case(name):
    """Sets a case up, and returns the work to measure."""
    function, sizes, warm_up = DYNAMO[name]
    torch.compiler.reset()
    if warm_up:
        torch.compile(warm_up, backend="eager")(torch.ones(sizes[0]))
    compiled = torch.compile(function, backend="eager")
    return lambda: [compiled(torch.ones(size)) for size in sizes]


class Towers(nn.Module):
    def __init__(self, count):
        super().__init__()
        self.towers = nn.ModuleList(
            nn.Sequential(nn.Linear(16, 8), nn.LayerNorm(8)) for _ in range(count)
        )

    def forward(self, x):
        return torch.cat([torch.tanh(tower(x)) for tower in self.towers], dim=1)


TOWER_PASSES = ("batch_linear", "batch_layernorm", "batch_tanh")

# Towers, and the passes before and after autograd. The warm case repeats the first.
FUSION = {
    "six_towers": (6, TOWER_PASSES, ()),
    "six_towers_lhs_first": (6, ("batch_linear_lhs", "batch_linear"), ()),
    "six_towers_post_grad": (6, (), ("batch_aten_tanh",)),
    "six_towers_default_config": (6, (), ()),
    "six_towers_warm_cache": (6, TOWER_PASSES, ()),
    "four_towers": (4, TOWER_PASSES, ()),
}


def compile_towers(name):
    """Returns whether the compiled model agrees with eager."""
    count, pre_grad, post_grad = FUSION[name]
    torch.compiler.reset()
    options = {
        "pre_grad_fusion_options": {each: {} for each in pre_grad},
        "post_grad_fusion_options": {each: {} for each in post_grad},
    }
    model, x = Towers(count), torch.ones(4, 16)
    with torch._inductor.config.patch(options), torch.no_grad():
        return torch.allclose(torch.compile(model)(x), model(x), atol=1e-4)


def compile_many(count):
    for number in range(count):
        torch.compile(eval(f"lambda x: x + {number}"), backend="eager")(torch.ones(2))


def hook_points():
    from torch._inductor import remote_cache
    from torch._inductor.fx_passes import group_batch_fusion

    return [
        torch._dynamo.utils.add_compilation_metrics_to_chromium,
        group_batch_fusion.apply_group_batch_fusion,
        dict(vars(remote_cache.RemoteFxGraphCache)),
        len(__import__("sys").meta_path),
    ]
