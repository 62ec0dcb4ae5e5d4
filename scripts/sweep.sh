#!/bin/bash
# sweep.sh PROGRAM COMMAND [NAME ...] runs streamlab for `make run`, `make predict` and `make plot`.
# The names are the variables on make's command line, and their values are in the environment. Each
# is taken in any letter case, as one of make's own or as a config key, or else is named in a warning.
set -eu
program=$1 command=$2
shift 2

keys=$("$program" keys | sed -n 's/^\([a-z_]*\) = .*/\1/p')
settings=()
for name; do
    case ${name^^} in
    N | LENGTH | CONFIG | PROFILE | RESULTS | HOST_CODE) declare "${name^^}=$(printenv "$name")" ;;
    *)
        if [ "$command" != report ] && grep -qxF -- "${name,,}" <<<"$keys"; then
            settings+=("$name=$(printenv "$name")")
        elif ! [[ $name =~ ^(CC|CXX|C.*FLAGS|LDFLAGS|NVCC|ARCHS|BUILD|CI|PREFIX|DESTDIR|CUDA_.*|.*PATH)$ ]]; then
            echo "streamlab: warning: $name means nothing here, so it is ignored; \`make help\` lists the variables" >&2
        fi
        ;;
    esac
done

[ "$command" != report ] || exec "$program" report "$RESULTS"
[ "$command:${HOST_CODE:-}" != run:1 ] || settings+=(--host-code)
exec "$program" "$command" "$CONFIG" ${N:+"streams=$N"} ${LENGTH:+"length=$LENGTH"} "${settings[@]}" \
    ${PROFILE:+"--profile=$PROFILE"}
