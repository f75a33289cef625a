# shellcheck shell=bash
# What scripts/bench and its parts share. They set testbed, and TESTBED_DIR.

# within_head SECONDS COMMAND...
# Every launcher gets this same small environment, and the benchmark's own variables only through env in COMMAND.
within_head() {
    "${testbed:?}" on head env -i PATH=/usr/bin:/bin HOME="$TESTBED_DIR/home" TMPDIR=/run/tmp timeout -k 5 "$@" </dev/null
}

# build_mpi_program TOOLS LIBRARY GCC_ARGUMENT...
build_mpi_program() {
    local lib=$1/$2/lib
    if [[ $2 == openmpi4 ]]; then
        mpicc.openmpi "${@:3}"
    else
        # Conda's mpicc would want conda's compiler. Intel's runtime has no headers, and MPICH's binary interface.
        gcc "${@:3}" -I"$1/${2/impi/mpich4}/include" -L"$lib" -Wl,-rpath,"$lib" -Wl,--allow-shlib-undefined -lmpi
    fi
}
