# Bash completion for gpufast. The options come from its own --help.
_gpufast() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices
    case $before in
    --shim | --early) choices="on off" ;;
    --defer) choices="on shared off" ;;
    --cards) choices="used all rank" ;;
    --exit) choices="auto handoff reset driver" ;;
    --sync) choices="app spin yield block adaptive" ;;
    --opencl) choices="nvidia all off" ;;
    --log) choices="off summary debug" ;;
    --goal) choices="time cpu" ;;
    --)
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
        ;;
    *)
        if [ "$COMP_CWORD" = 1 ]; then
            choices="run ab tune keep doctor --help --version"
        elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
            choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
                sed -n 's/^  .\{4\}\(--[a-z-]*\).*/\1/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}
complete -o default -F _gpufast gpufast
