import torch


def helper(x):
    print(end="")
    return x + 1


def f(x):
    x = helper(x.sin())
    if x.sum() > 0:
        x = x.cos()
    print(end="")
    return x * 2


def looping(x):
    for _ in range(2):
        print(end="")
    return x + 1


def sized(x, text):
    return x * len(text)


def work(backend):
    for function in f, looping:
        torch.compile(function, backend="eager")(torch.ones(4))
    for text in "a", "bb", "ccc":
        torch.compile(sized, backend="eager")(torch.ones(3), text)
    return torch.compile(lambda x: (x.sin() * x).relu(), backend=backend)(torch.ones(8))


if __name__ == "__main__":
    work("inductor")
