# shellcheck shell=bash
# Installs what the tests and benchmarks need. What can't be installed is left out, and its tests skip.

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Installs those of the packages that are missing, and Maven if there is none.
install_debian_packages() (
    local package missing=() mail_units=() policy=/usr/sbin/policy-rc.d
    have apt-get || return 0
    for package in "$@"; do is_installed "$package" || missing+=("$package"); done
    have mvn || missing+=(maven)
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        say "only root can install ${missing[*]}"
        return 0
    fi

    say "installing ${missing[*]}"
    # The tests start their own sshd and schedulers. The machine's must not start, now or at the next boot.
    if [[ ! -e $policy ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >"$policy"
        chmod 755 "$policy"
    fi
    # Grid Engine depends on a mail server, which must not start either.
    is_installed exim4-base || have sendmail || mail_units=(exim4 exim4-base.timer)
    export DEBIAN_FRONTEND=noninteractive
    apt-get -qq update || true
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
        say "cannot install ${missing[*]}"
    if [[ " ${missing[*]} " == *" openssh-server "* ]] && have systemctl; then
        systemctl -q disable ssh.service ssh.socket || true
    fi
    for package in munge slurmctld slurmd gridengine-master gridengine-exec; do
        if [[ " ${missing[*]} " == *" $package "* ]] && have systemctl; then systemctl -q disable "$package" || true; fi
    done
    if ((${#mail_units[@]})) && is_installed exim4-base && have systemctl; then
        systemctl -q disable "${mail_units[@]}" || true
    fi
)

# Makes the environment NAME from SPECs, each of which is PACKAGE=VERSION[=BUILD].
install_conda_environment() (
    local directory=${test_tools:?}/$1 spec package version records complete=true
    shift
    mkdir -p "$test_tools"
    exec 9>"$test_tools/.lock"
    flock 9
    # An environment can't be renamed once it is made, so a marker beside it tells that it is unfinished.
    if [[ -e $directory.unfinished ]]; then rm -rf "$directory"; fi
    for spec; do
        IFS='=' read -r package version _ <<<"$spec"
        records=("$directory/conda-meta/$package-$version"[.-]*.json)
        [[ -e ${records[0]-} ]] || complete=false
    done
    ! $complete || return 0
    if ! have micromamba; then
        say "only micromamba can install $*"
        return 0
    fi

    say "installing $* in $directory"
    touch "$directory.unfinished"
    rm -rf "$directory"
    if micromamba create -q -y -p "$directory" -c conda-forge --override-channels "$@" </dev/null >&2; then
        rm "$directory.unfinished"
    else
        rm -rf "$directory"
        say "cannot install $*"
    fi
)

install_check_tools() {
    install_debian_packages shellcheck gcc libc6-dev
    # An unfinished JDK may look usable.
    if [[ -e $test_tools/jdk.unfinished ]] || ! find_jdk >/dev/null; then install_conda_environment jdk openjdk=25; fi
}

install_cluster_tools() {
    install_debian_packages openssh-server openssh-client iproute2 nftables procps util-linux python3 \
        openmpi-bin libopenmpi-dev libpmix-dev libpmi2-0-dev munge slurmctld slurmd slurm-client cmake make numactl pkg-config
    install_debian_packages gridengine-master gridengine-exec
    install_debian_packages libucx-dev ucx-utils
    # What reads the stacks of ranks.
    install_debian_packages elfutils gdb
    # Clocks that go wrong.
    install_debian_packages libfaketime
    # Login shells, and what reads the manual page and the completions.
    install_debian_packages tcsh fish zsh mandoc git
    # The terminal in which jrun top and gdb are looked at.
    install_debian_packages tmux
    # What reads the modulefile.
    install_debian_packages lmod
    install_conda_environment openmpi5 openmpi=5.0.11
    install_conda_environment mpich5 mpich=5.0.2
}

install_other_mpi_libraries() {
    # The other builds of this version are stubs for a system's own MPICH.
    install_conda_environment mpich4 'mpich=4.0.3=h*'
    # This build has its PMIx inside, as HPC-X has.
    install_conda_environment openmpi4 openmpi=4.1.6=hc5af2df_101
    install_conda_environment mvapich mvapich=4.1
    install_conda_environment impi impi_rt=2021.17
}

install_applications() {
    install_debian_packages lammps gromacs python3-mpi4py
    install_conda_environment torch pytorch-cpu=2.10 py-spy=0.4
}

install_container_tools() {
    install_debian_packages busybox-static sudo
    install_conda_environment apptainer apptainer=1.4
    # For an image whose glibc is newer than the host's.
    install_conda_environment glibc sysroot_linux-64=2.39
}

install_extended_tools() {
    install_debian_packages containerd runc containernetworking-plugins iptables openssl
    install_conda_environment kubernetes kubernetes-{server,node,client}=1.34 etcd=3 coredns=1
    install_conda_environment frameworks pytorch-cpu=2.10 jax=0.10 'jaxlib=0.10=cpu*' lightning=2.6 accelerate=1
}

# Unpacks Debian's kernel, and makes what harness/Guest.java boots: the kernel, and the modules in the order they load.
install_guest() (
    local directory=${test_tools:?}/guest package version module count=10
    install_debian_packages qemu-system-x86 busybox-static cpio kmod libibverbs-dev ibverbs-providers
    [[ ! -e $directory ]] && have apt-get && have qemu-system-x86_64 || return 0

    say "unpacking Debian's kernel in $directory"
    mkdir -p "$test_tools"
    scratch=$(mktemp -d "$directory.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || return 0
    apt-get -qq update || true
    package=$(apt-cache depends linux-image-amd64 | awk '$1 == "Depends:" { print $2; exit }') || true
    version=${package#linux-image-}
    if ! { apt-get -qq -o APT::Sandbox::User=root download "$package" && dpkg -x ./*.deb unpacked; }; then
        say "cannot fetch linux-image-amd64"
        return 0
    fi
    [[ -e unpacked/lib ]] || ln -s usr/lib unpacked/lib
    depmod -b unpacked "$version"
    mkdir -p guest/modules
    cp unpacked/boot/vmlinuz-* guest/kernel
    while read -r _ module _; do
        cp "$module" "guest/modules/$((count++))-${module##*/}"
    done < <(modprobe -d unpacked -S "$version" -D -a virtio_pci 9pnet_virtio 9p overlay veth crc32_generic rdma_rxe |
        awk '$1 == "insmod" && !seen[$2]++')
    mv -T guest "$directory"
)
