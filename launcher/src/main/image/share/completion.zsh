#compdef jrun
# Completion of jrun's command line in zsh.

# Sets "pending" to what the values of an option are: file, directory, command, host, text, or a list of choices.
_jrun_values() {
    case $1 in
        # @VALUES@
        *) pending=() ;;
    esac
}

local -a pending described=(
    # @DESCRIPTIONS@
)
local word name part=options kind expl

for word in "${(@)words[2,CURRENT-1]}"; do
    if (($#pending)); then
        # NAME=VALUE is both values of -env.
        if [[ $word == *=* && $name == (|g)env ]]; then pending=(); else shift pending; fi
    elif [[ $word == : ]]; then
        part=options
    elif [[ $part == options && $word == -- ]]; then
        part=program
    elif [[ $part == options && $word == [-+]* ]]; then
        name=${${${word#-}#-}%%=*}
        _jrun_values $name
        if [[ $word == *=* ]]; then pending[1]=(); fi
    else
        part=arguments
    fi
done

if (($#pending)); then
    kind=$pending[1]
elif [[ $part == options && $PREFIX == -*=* ]]; then
    _jrun_values ${${${PREFIX#-}#-}%%=*}
    compset -P 1 '*='
    kind=${pending[1]:-text}
elif [[ $part == options && $PREFIX == [-+]* ]]; then
    kind=option
elif [[ $part == arguments ]]; then
    kind=file
else
    kind=command
fi

case $kind in
    text) _message value ;;
    option) _describe -t options option described ;;
    file) _files ;;
    directory) _files -/ ;;
    command) _command_names -e ;;
    host) _sequence _hosts ;;
    *) _wanted values expl value compadd -- ${=kind} ;;
esac
