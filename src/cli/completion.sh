# shellcheck shell=bash
# Bash completion for hotcharge. It reads the commands and their flags from --help.

_hotcharge_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_hotcharge_commands() {
    "$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([^ ]\+\).*/\1/p'
}

_hotcharge_flags() {
    sed -n 's/^  \(-., \|    \)\(--[^ ]\+\).*/\2/p' <<<"$help"
}

# Prints the name of a flag's value, such as FILE; nothing if it takes none.
_hotcharge_value_of() {
    awk -v flag="$1" '/^  (-., |    )--/ && match($0, /--[^ ]+ [A-Z][^ ]*/) {
        split(substr($0, RSTART, RLENGTH), long, " ")
        if (long[1] == flag || $1 == flag ",")
            print long[2]
    }' <<<"$help"
}

_hotcharge_words_for() {
    case $1 in
    --by) echo function line module thread process program ;;
    --format) echo folded pprof flamegraph perf-script warm ;;
    --frames) echo native guest script ;;
    --sort) echo heat self total fired name ;;
    --stacks) echo script mixed native ;;
    --time) echo cpu wait wall ;;
    --stage) echo noopt opt asm ;;
    esac
}

# Prints the index in COMP_WORDS of the first operand, if the cursor has reached it.
_hotcharge_first_operand() {
    local i word
    for ((i = 2; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word != -* || ${COMP_WORDS[i - 1]} == -- ]]; then
            echo "$i"
            return
        elif [[ ${COMP_WORDS[i + 1]-} == = ]]; then
            ((i += 2))
        elif [[ $(_hotcharge_value_of "$word") ]]; then
            ((i += 1))
        fi
    done
}

_hotcharge() {
    local program=${1/#\~\//$HOME/} cur prev words cword split help usage operand value
    _init_completion -s || return

    if ((cword == 1)); then
        _hotcharge_offer "$(_hotcharge_commands) --help --version"
        return
    fi
    help=$("$program" help "${words[1]}" 2>/dev/null) || return
    usage=${help%%$'\n'*}
    operand=$(_hotcharge_first_operand)
    value=$(_hotcharge_value_of "$prev")

    if [[ $usage == *'[--] COMMAND'* && $operand ]]; then
        _command_offset "$operand"
    elif [[ $value == FILE || $value == PATH ]]; then
        _filedir
    elif [[ $value == DIR || $value == FOLDER ]]; then
        _filedir -d
    elif [[ $value || $split == true ]]; then
        _hotcharge_offer "$(_hotcharge_words_for "$prev")"
    elif [[ $cur == -* ]]; then
        _hotcharge_offer "$(_hotcharge_flags)"
    elif [[ $usage == *'[COMMAND]' ]]; then
        _hotcharge_offer "$(_hotcharge_commands)"
    else
        [[ "$usage " == *' PID '* ]] || _filedir
        if [[ $usage == *PID* ]] && ((operand == COMP_CWORD)); then
            _hotcharge_offer "$(cd /proc && compgen -G '[0-9]*')"
        fi
    fi
}

complete -F _hotcharge hotcharge
