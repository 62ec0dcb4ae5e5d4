// Sentences that several fixes' advice must end with, for the change to keep a program's results.
#pragma once

// Neither library knows that another stream still uses a block that it hands out again.
#define PYTORCH_ACROSS_STREAMS                                                                    \
    " Call record_stream() on each tensor that is used in another stream than the one that made " \
    "it, or PyTorch may reuse its memory too soon."
#define CUPY_ACROSS_STREAMS                                                                       \
    " Keep each array until every stream has finished with it, or CuPy may reuse its memory too " \
    "soon."
