# shellcheck shell=bash
# Completion of jrun's command line in bash. It needs no other package.

# Sets "pending" to what the values of an option are: file, directory, command, host, text, or a list of choices.
_jrun_values() {
    case $1 in
        name | idle) pending=(text) ;;
        # @VALUES@
        *) pending=() ;;
    esac
}

# Sets "words" to those up to the cursor. bash splits them at ':' and '=' too, and this undoes that.
_jrun_words() {
    local line=$COMP_LINE i
    words=()
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if [[ $i -eq 0 || $line == [[:space:]]* ]]; then words+=(""); fi
        words[${#words[@]} - 1]+=${COMP_WORDS[i]}
        line=${line#*"${COMP_WORDS[i]}"}
    done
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

_jrun() {
    local current=$2 words word name pending=() part=options kind ring=
    _jrun_words
    # The doctor and a sweep take a job's command line.
    if ((${#words[@]} > 2)) && [[ ${words[1]} =~ ^(doctor|sweep)$ ]]; then words[1]=--json; fi
    # So do "ring start" and, after their hosts, "ring add" and "ring remove".
    if ((${#words[@]} > 3)) && [[ ${words[1]} == ring ]]; then
        case ${words[2]} in
            start) words=(jrun "${words[@]:3}") ring=yes ;;
            add | remove) words=(jrun -host "${words[@]:3}") ring=yes ;;
        esac
    fi
    for word in "${words[@]:1:${#words[@]}-2}"; do
        if ((${#pending[@]})); then
            # NAME=VALUE is both values of -env.
            if [[ $word == *=* && $name =~ ^g?env$ ]]; then pending=(); else pending=("${pending[@]:1}"); fi
        elif [[ $word == : ]]; then
            part=options
        elif [[ $part == options && $word == -- ]]; then
            part=program
        elif [[ $part == options && $word == [-+]* ]]; then
            name=${word#-} && name=${name#-} && name=${name%%=*}
            _jrun_values "$name"
            if [[ $word == *=* ]]; then pending=("${pending[@]:1}"); fi
        else
            part=arguments
        fi
    done

    word=${words[${#words[@]} - 1]}
    if ((${#words[@]} > 2)) && [[ ${words[1]} =~ ^(ps|top|stacks|debug|kill|ring|help)$ ]]; then
        kind=$(_jrun_job_words "${words[1]}" "${words[${#words[@]} - 2]}")
    elif ((${#pending[@]})); then
        kind=${pending[0]}
    elif [[ $part == options && $word == -*=* ]]; then
        name=${word#-} && name=${name#-}
        _jrun_values "${name%%=*}"
        kind=${pending[0]-text}
    elif [[ $part == options && $word == [-+]* ]]; then
        kind="${ring:+--name --idle }@SPELLINGS@"
    elif [[ $part == arguments ]]; then
        kind="file"
    else
        kind="command"
    fi

    if [[ $ring && $kind == command ]]; then kind="-host -hostfile --name --idle"; fi

    COMPREPLY=()
    case $kind in
        text) ;;
        file | directory | command)
            compopt -o filenames
            mapfile -t COMPREPLY < <(
                compgen -A "$kind" -- "$current"
                if ((${#words[@]} == 2)); then compgen -W "doctor diff ps top stacks debug kill ring sweep help" -- "$current"; fi
            )
            ;;
        host)
            mapfile -t COMPREPLY < <(compgen -A hostname -P "${current%"${current##*,}"}" -- "${current##*,}")
            ;;
        *) mapfile -t COMPREPLY < <(compgen -W "$kind" -- "$current") ;;
    esac
}

complete -F _jrun jrun
