// Follows the user's file, to make a library of its host function STREAMLAB_FUNCTION.
#include <type_traits>
#include <utility>

// It is never launched. Its PTX shows the types and sizes of the function's parameters.
template <typename... Types> __global__ void streamlab_signature(Types...) {
}

template <typename Result, typename... Types, size_t... places>
static cudaError_t streamlab_unpack(Result (*function)(cudaStream_t, Types...), cudaStream_t stream,
                                    void **arguments, std::index_sequence<places...>) {
    auto call = [&] {
        return function(stream, *static_cast<std::decay_t<Types> *>(arguments[places])...);
    };
    cudaError_t returned = cudaSuccess;
    if constexpr (std::is_same_v<Result, cudaError_t>)
        returned = call();
    else
        call();
    cudaError_t last = cudaGetLastError();
    return returned != cudaSuccess ? returned : last;
}

template <typename Result, typename... Types>
static cudaError_t streamlab_apply(Result (*function)(cudaStream_t, Types...), cudaStream_t stream,
                                   void **arguments) {
    (void)streamlab_signature<std::decay_t<Types>...>;
    return streamlab_unpack(function, stream, arguments, std::index_sequence_for<Types...>());
}

// Of several overloads, the one with these parameters.
template <typename Signature> struct streamlab_overload;
template <typename... Types> struct streamlab_overload<void(Types...)> {
    template <typename Result> static auto of(Result (*function)(Types...)) {
        return function;
    }
};

extern "C" __attribute__((visibility("default"))) cudaError_t streamlab_call(cudaStream_t stream,
                                                                             void **arguments) {
    return streamlab_apply(STREAMLAB_FUNCTION, stream, arguments);
}
