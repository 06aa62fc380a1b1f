#pragma once
// One entry of a models file, ready to be stepped.
#include <runsheet/torch/python.hpp>

#include <stdexcept>
#include <string>
#include <utility>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class model {
public:
    /// `make()` returns a module or function, and a tuple of inputs.
    model(py::object const& make, std::string const& device, bool trains) : trains_{trains} {
        torch_.attr("manual_seed")(0);
        py::object const made = make();
        auto const is_sequence = [](py::handle value) {
            return py::isinstance<py::tuple>(value) || py::isinstance<py::list>(value);
        };
        if (!is_sequence(made) || py::len(made) != 2 ||
            PyCallable_Check(made[py::int_{0}].ptr()) == 0 || !is_sequence(made[py::int_{1}])) {
            throw std::invalid_argument{
                "a function in MODELS must return (module or function, tuple of inputs); "
                "a single input is written (x,)"};
        }
        eager_ = made[py::int_{0}];
        is_module_ = py::isinstance(eager_, torch_.attr("nn").attr("Module"));
        if (is_module_) eager_.attr("to")(device).attr("train")(trains);
        if (is_module_) leaves_ = py::list{eager_.attr("parameters")()};

        // With no parameters to train, the gradient is taken of the inputs.
        bool const trains_inputs = trains && leaves_.empty();
        inputs_ = map_tensors(py::tuple{made[py::int_{1}]}, [&](py::object const& tensor) {
            bool const wants_gradient =
                py::bool_{tensor.attr("requires_grad")} ||
                (trains_inputs && py::bool_{tensor.attr("is_floating_point")()});
            py::object moved =
                tensor.attr("detach")().attr("to")(device).attr("requires_grad_")(wants_gradient);
            if (wants_gradient) leaves_.append(moved);
            return moved;
        });
    }

    [[nodiscard]] py::object const& eager() const { return eager_; }
    [[nodiscard]] bool is_module() const { return is_module_; }
    [[nodiscard]] py::list input_tensors() const { return tensors_in(inputs_); }

    /// A forward pass and, in training, a backward pass from the sum of the outputs. No optimiser
    /// runs, so every step does the same work.
    py::object step(py::object const& forward) const {
        if (!trains_) return forward(*inputs_);
        for (auto const leaf : leaves_) leaf.attr("grad") = py::none{};
        py::object outputs = forward(*inputs_);
        py::object loss;
        for (auto const tensor : tensors_in(outputs)) {
            if (!py::bool_{tensor.attr("requires_grad")}) continue;
            loss = loss ? loss + tensor.attr("sum")() : tensor.attr("sum")();
        }
        if (!loss) throw std::invalid_argument{"cannot train: no output has a gradient"};
        loss.attr("backward")();
        return outputs;
    }

    [[nodiscard]] py::list gradients() const {
        py::list all;
        for (auto const leaf : leaves_) all.append(leaf.attr("grad"));
        return all;
    }

    template <class Change>
    [[nodiscard]] py::object map_tensors(py::object const& tree, Change change) const {
        return pytree_.attr("tree_map_only")(tensor_type_, py::cpp_function{change}, tree);
    }

    [[nodiscard]] py::list tensors_in(py::object const& tree) const {
        py::list tensors;
        for (auto const leaf : py::isinstance(tree, tensor_type_) ? py::object{py::make_tuple(tree)}
                                                                  : flatten(tree)) {
            if (py::isinstance(leaf, tensor_type_)) tensors.append(leaf);
        }
        return tensors;
    }

    [[nodiscard]] py::object flatten(py::object const& tree) const {
        return pytree_.attr("tree_leaves")(tree);
    }

private:
    py::object torch_ = py::module_::import("torch");
    py::object pytree_ = py::module_::import("torch.utils._pytree");
    py::object tensor_type_ = torch_.attr("Tensor");
    bool trains_;
    bool is_module_ = false;
    py::object eager_;
    py::object inputs_;
    py::list leaves_;
};

} // namespace runsheet::detail
#pragma GCC visibility pop
