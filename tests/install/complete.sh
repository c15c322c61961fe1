# shellcheck shell=bash
# Prints what bash offers for a command line, given as the words that bash would split it into.
# shellcheck source=/dev/null
. /usr/share/bash-completion/bash_completion
# shellcheck source=/dev/null
. "$SOURCE_DIR/src/cli/completion.sh"

COMP_WORDS=("$HOTCHARGE" "$@")
COMP_CWORD=$#
COMP_LINE=${COMP_WORDS[*]}
COMP_LINE=${COMP_LINE// = /=}
export COMP_POINT=${#COMP_LINE}
_hotcharge "$HOTCHARGE" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u | paste -s -d ' '
