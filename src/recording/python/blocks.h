// torch.profiler.record_function leaves no trace unless PyTorch's own profiler is running, so the
// range that a line lies in is read from the source.
#pragma once

// The innermost such name that is a plain string, within the function around `line`, which points
// into `source`. NULL if there is none; free the text.
char *range_around(const char *source, const char *line);
