# shellcheck shell=bash
# Bash completion for hotcharge. It learns every name from --help, whose layout is help.c's.

_hotcharge_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Prints the words that a help explains: the commands, or ctl's actions and settings.
_hotcharge_names() {
    sed -n 's/^  \([a-z][a-z0-9]*\)\(=.*\|  .*\)/\1/p' <<<"$1"
}

_hotcharge_commands() {
    _hotcharge_names "$("$program" --help 2>/dev/null)"
}

_hotcharge_flags() {
    sed -n 's/^  \(-., \|    \)\(--[^ ]\+\).*/\2/p' <<<"$help"
}

# Prints a flag's value, such as FILE or cpu|wait|wall; nothing if it takes none.
_hotcharge_value_of() {
    awk -v flag="$1" '/^  (-., |    )--/ && match($0, /--[^ ]+ [^ ]+/) {
        split(substr($0, RSTART, RLENGTH), long, " ")
        if (long[1] == flag || $1 == flag ",")
            print long[2]
    }' <<<"$help"
}

_hotcharge_offer_choice() {
    [[ $1 != *'|'* ]] || _hotcharge_offer "${1//|/ }"
}

# For ctl. Bash replaces only what follows an =.
_hotcharge_offer_setting() {
    local name=${cur%%=*}

    if [[ $cur == *=* ]]; then
        cur=${cur#*=}
        _hotcharge_offer_choice "$(awk -F '[ =]+' -v start="  $name=" \
            'index($0, start) == 1 { print $3 }' <<<"$help")"
    else
        _hotcharge_offer "$(_hotcharge_names "$help")"
        [[ $help != *$'\n'"  ${COMPREPLY[*]}="* ]] || compopt -o nospace
    fi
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
        _hotcharge_offer_choice "$value"
    elif [[ $cur == -* ]]; then
        _hotcharge_offer "$(_hotcharge_flags)"
    elif [[ $usage == *'[COMMAND]' ]]; then
        _hotcharge_offer "$(_hotcharge_commands)"
    elif [[ $usage == *'NAME[=VALUE]'* ]] && ((operand < COMP_CWORD)); then
        _hotcharge_offer_setting
    else
        [[ "$usage " == *' PID '* ]] || _filedir
        if [[ $usage == *PID* ]] && ((operand == COMP_CWORD)); then
            _hotcharge_offer "$(cd /proc && compgen -G '[0-9]*')"
        fi
    fi
}

complete -F _hotcharge hotcharge
