#compdef jrun
# Completion of jrun's command line in zsh.

# Sets "pending" to what the values of an option are: file, directory, command, host, text, or a list of choices.
_jrun_values() {
    case $1 in
        name | idle) pending=(text) ;;
        # @VALUES@
        *) pending=() ;;
    esac
}

# What may follow the word $2 of the subcommand $1. Each job has a socket that is named after it.
_jrun_job_words() {
    case $1:$2 in
        ring:ring) echo start status test add remove stop && return ;;
        ring:status) echo --json --name && return ;;
        ring:*) echo --name && return ;;
        kill:-s | kill:--signal) echo TERM INT HUP QUIT ABRT KILL USR1 USR2 && return ;;
        help:*) echo @TOPICS@ && return ;;
        top:--sort) echo mpi cpu memory time rank host && return ;;
        top:*) echo --sort ;;
        kill:*) echo --signal ;;
        ps:*) echo --json ;;
    esac
    sed -n "s|.* @jrun/$UID/\([0-9a-f]*\)\$|\1|p" /proc/net/unix
}

local -a pending described=(
    # @DESCRIPTIONS@
)
local word name part=options kind expl

# The doctor and a sweep take a job's command line.
if ((CURRENT > 2)) && [[ $words[2] == (doctor|sweep) ]]; then words[2]=--json; fi
# So do "ring start" and, after their hosts, "ring add" and "ring remove".
if ((CURRENT > 3)) && [[ $words[2] == ring && $words[3] == (start|add|remove) ]]; then
    words[2]=--json
    words[3]=${${words[3]/start/--json}/(add|remove)/-host}
    described+=('--name:Which ring.' '--idle:How long a member that is cut off stays without a job.')
fi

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

if ((CURRENT > 2)) && [[ $words[2] == (ps|top|stacks|debug|kill|ring|help) ]]; then
    kind=$(_jrun_job_words $words[2] $words[CURRENT-1])
elif (($#pending)); then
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
    command)
        if ((CURRENT == 2)); then _wanted subcommands expl subcommand compadd doctor diff ps top stacks debug kill ring sweep help; fi
        _command_names -e
        ;;
    host) _sequence _hosts ;;
    *) _wanted values expl value compadd -- ${=kind} ;;
esac
