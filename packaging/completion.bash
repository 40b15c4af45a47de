# shellcheck shell=bash
# Completes the options of atomcc and atomcxx, by asking the program itself.
_atomcc() {
  local word=${COMP_LINE:0:COMP_POINT} choice
  word=${word##* }
  COMPREPLY=()
  [[ $word == -* ]] || return 0
  # Each choice comes as a whole option, or else as the value after its "=".
  while IFS=$'\t' read -r choice _; do
    [[ -z $choice ]] || COMPREPLY+=("$choice")
  done < <("$1" --autocomplete="$word" 2>/dev/null)
  [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
}
complete -o default -F _atomcc atomcc atomcxx
