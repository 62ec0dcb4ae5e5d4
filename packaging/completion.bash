# shellcheck shell=bash
# Bash completion for streamlab. Commands, flags and keys come from the program's own help.

_streamlab_words() {
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$1" -- "$2")
}

# The choices of a flag or key that has some.
_streamlab_choices() {
    case $2 in
    --format) echo text csv json markdown brief ;;
    --profile) echo h100 h200 ;;
    *)
        "$1" keys | awk -v key="$2" '$1 == key && $2 == "=" { getline; getline; if ($0 !~ / from |^ *text/) print }' |
            sed 's/;.*//; s/,//g'
        ;;
    esac
}

_streamlab() {
    local program=${1/#\~/$HOME} word=$2 before=$3 command=${COMP_WORDS[1]}
    COMPREPLY=()
    # Bash breaks words at "=".
    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && word="" before="="
    if ((COMP_CWORD == 1)); then
        _streamlab_words "$("$program" --help | awk '/^  streamlab / { print $2 }')" "$word"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        [[ $before == -- ]] && mapfile -t COMPREPLY < <(compgen -c -- "$word")
    elif [[ $before == = ]]; then
        local key=${COMP_WORDS[COMP_CWORD - 1]}
        [[ $key == = ]] && key=${COMP_WORDS[COMP_CWORD - 2]}
        _streamlab_words "$(_streamlab_choices "$program" "$key")" "${word##*,}"
        # The earlier values of a list stay.
        COMPREPLY=("${COMPREPLY[@]/#/${word%"${word##*,}"}}")
    elif [[ $before == @(--format|--profile) ]]; then
        _streamlab_words "$(_streamlab_choices "$program" "$before")" "$word"
    elif [[ $word == -* ]]; then
        _streamlab_words "$("$program" "$command" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*' | sort -u)" "$word"
    elif [[ $command == @(run|predict|check|export) && $before != --* && -n $word ]]; then
        _streamlab_words "$("$program" keys | awk '/^[a-z_]+ = / { print $1 "=" }')" "$word"
        # With keys alone on offer, a file of the same start could not be reached.
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$word")
        [[ ${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
        [[ ${COMPREPLY[*]} == *=* ]] || COMPREPLY=()
    fi
    return 0
}

complete -o default -F _streamlab streamlab
