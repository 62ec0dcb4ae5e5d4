// nvcc, for a file with host code or with headers that need a host compiler.
// nvcc runs its own steps through a shell, which would expand a $(...) in an option. So no word of
// a config goes on its command line: the file and the macros are named in a source file of ours,
// and the folders in CPATH.
#include "experiment/own/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/memo.h"
#include "base/units.h"

#define INSTANCE "streamlab_instance"
#define IN_INSTANCE "function(1): error: "
#define FROM_WRAPPER "In file included from kernel.cu"
#define LARGEST_OUTPUT ((size_t)GIB)
enum { NOT_STARTED = 127 };

typedef struct {
    const SourceFile *source;
    Path folder; // for nvcc's own files
    char *working_folder;
    char *search_path;
    char *run_path; // where a library that is built will look for the toolkit's
} Job;

static void put_absolute(FILE *out, const Job *job, const char *path) {
    if (*path != '/')
        fprintf(out, "%s/", job->working_folder);
    fputs(path, out);
}

static bool write_wrapper(const Job *job, Error *error) {
    const SourceFile *source = job->source;
    Output output;
    if (strpbrk(source->path, "\"\r\n"))
        return FAIL(error, "nvcc cannot take a file with a quote or a line end in its path");
    if (!output_open(&output, path_in(job->folder.text, "kernel.cu"), error))
        return false;
    fprintf(output.file, "%s#include \"", source->before);
    put_absolute(output.file, job, source->path);
    fprintf(output.file, "\"\n%s\n", source->after);
    if (source->instance)
        fprintf(output.file, "#line 1 \"function\"\n__device__ void *" INSTANCE " = (void *)%s;\n",
                source->instance);
    return output_close(&output, error);
}

static bool list_folders(Job *job, Error *error) {
    Memo list;
    bool ok = true;
    memo_open(&list);
    for (int i = 0; i < job->source->folder_count; i++) {
        const char *folder = job->source->folders[i];
        ok = ok && (!strchr(folder, ':') ||
                    FAIL(error, "nvcc cannot search '%s', which has a ':' in its path", folder));
        put_absolute(list.out, job, folder);
        fputc(':', list.out);
    }
    fputs(getenv("CPATH") ? getenv("CPATH") : "", list.out);
    job->search_path = memo_close(&list);
    return ok;
}

static _Noreturn void become_nvcc(const Job *job, char **words) {
    int log = chdir(job->folder.text) == 0 ? open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
    if (log >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
        setenv("CPATH", job->search_path, 1) == 0 && setenv("LD_RUN_PATH", job->run_path, 1) == 0) {
        execvp(words[0], words);
        words[0] = "/usr/local/cuda/bin/nvcc";
        execv(words[0], words);
    }
    _exit(NOT_STARTED);
}

static char *read_output(const Job *job, const char *name, size_t *size, Error *error) {
    return file_read(path_in(job->folder.text, name).text, LARGEST_OUTPUT, size, error);
}

static bool run_nvcc(const Job *job, char **words, Error *error) {
    int status = 0;
    pid_t pid = fork();
    if (pid == 0)
        become_nvcc(job, words);
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return FAIL(error, "cannot run nvcc: %s", strerror(errno));
    if (status == 0)
        return true;
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED) {
        APPEND(error->text,
               "\nA file with host code or system headers needs nvcc, which is not on PATH.");
        return false;
    }
    char *log = read_output(job, "log", NULL, error);
    if (!log)
        return false;
    size_t ours = starts_with(log, FROM_WRAPPER) ? strcspn(log, "\n") : 0;
    if (job->source->instance && starts_with(log, IN_INSTANCE))
        error_set(error,
                  "%.200s has no template instance '%.200s' (%.*s). Name one instance, with its "
                  "namespace, as in deep::scale<float>. To sweep over instances, write scale<T> "
                  "and sweep T with define",
                  job->source->path, job->source->instance,
                  (int)MIN(strcspn(log + strlen(IN_INSTANCE), "\n"), 200),
                  log + strlen(IN_INSTANCE));
    else
        error_set(error, "%.200s does not compile:\n%.640s", job->source->path, trim(log + ours));
    if (strstr(log, "No such file"))
        APPEND(error->text, "\nThe key include names the folders to search for headers.");
    if (strstr(log, "undefined reference"))
        APPEND(error->text,
               "\nThe key libraries names those to link with, such as cublas. No other "
               "file is linked.");
    free(log);
    return false;
}

// The PTX has a line such as ".global .align 8 .u64 streamlab_instance = _Z5scaleIfEvPT_;".
static bool find_instance(Compiled *output, Error *error) {
    const char *at = strstr(output->ptx, INSTANCE " = ");
    if (!at)
        return FAIL(error, "function does not name a kernel");
    at += strlen(INSTANCE " = ");
    output->instance = new_text("%.*s", (int)strcspn(at, ";"), at);
    return true;
}

static bool make_code(const Job *job, Target target, Compiled *output, Error *error) {
    Label arch = target_option(target);
    char *dialect = dialect_option(output->needs_cpp20);
    char *to_ptx[] = {"nvcc", arch.text, dialect, LANGUAGE_OPTIONS, "-ptx", "kernel.cu", NULL};
    char *to_native[] = {"nvcc", arch.text, "-w", "-cubin", "kernel.ptx", NULL};
    if (!run_nvcc(job, to_ptx, error))
        return false;
    output->ptx = read_output(job, "kernel.ptx", NULL, error);
    if (!output->ptx || (job->source->instance && !find_instance(output, error)))
        return false;
    if (!target.native)
        return true;
    if (run_nvcc(job, to_native, error))
        output->native = read_output(job, "kernel.cubin", &output->native_size, error);
    return output->native != NULL;
}

// What the function does not reach is dropped, so a main() may call into the project's other files.
static bool make_library(const Job *job, Target target, Compiled *output, Error *error) {
    Label code =
        label("arch=compute_%s,code=%s", target_number(target).text, target_code(target).text);
    char *always[] = {"nvcc",
                      "-gencode",
                      code.text,
                      "-O2",
                      dialect_option(output->needs_cpp20),
                      LANGUAGE_OPTIONS,
                      "-shared",
                      "-keep",
                      "-Xcompiler=-fPIC,-fvisibility=hidden,-ffunction-sections,-fdata-sections",
                      "-Xlinker=--gc-sections,-z,defs",
                      "kernel.cu",
                      "-o",
                      "kernel.so"};
    char **words = duplicate(always, COUNT_OF(always), sizeof *always);
    int count = COUNT_OF(always);
    for (int i = 0; library_names[i]; i++)
        if (job->source->libraries >> i & 1) {
            PUSH(words, count, "-l");
            PUSH(words, count, (char *)library_names[i]);
        }
    PUSH(words, count, NULL);
    bool ok = run_nvcc(job, words, error) &&
              (output->ptx = read_output(job, "kernel.ptx", NULL, error)) &&
              (output->native = read_output(job, "kernel.so", &output->native_size, error));
    free(words);
    return ok;
}

static off_t log_size(const Job *job) {
    struct stat facts;
    return stat(path_in(job->folder.text, "log").text, &facts) == 0 ? facts.st_size : 0;
}

// C++17 is nvcc's default, and C++20 breaks some files, such as any with a lerp() of its own. If
// both fail, the one with less to complain of is taken for the file's dialect.
static bool make_in_either_dialect(const Job *job, Target target, Compiled *output, Error *error) {
    bool (*make)(const Job *, Target, Compiled *, Error *) =
        job->source->is_host_code ? make_library : make_code;
    if (make(job, target, output, error))
        return true;
    Error as_cpp17 = *error;
    off_t complaints = log_size(job);
    compiled_free(output);
    output->needs_cpp20 = true;
    if (make(job, target, output, error))
        return true;
    if (complaints <= log_size(job))
        *error = as_cpp17;
    return false;
}

bool nvcc_compile(const SourceFile *source, Target target, Compiled *output, Error *error) {
    Job job = {source, .folder = temporary_template()};
    if (!mkdtemp(job.folder.text))
        return FAIL(error, "cannot make a folder under TMPDIR: %s", strerror(errno));
    job.working_folder = getcwd(NULL, 0);
    const char *slash = strrchr(target.nvrtc, '/');
    job.run_path = new_text("%.*s", slash ? (int)(slash - target.nvrtc) : 0, target.nvrtc);
    Error later;
    bool ok = (job.working_folder ||
               FAIL(error, "cannot find the working folder: %s", strerror(errno))) &&
              list_folders(&job, error) && write_wrapper(&job, error) &&
              make_in_either_dialect(&job, target, output, error);
    free(job.working_folder);
    free(job.search_path);
    free(job.run_path);
    return remove_folder(job.folder.text, ok ? error : &later) && ok;
}
