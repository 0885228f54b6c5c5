# shellcheck shell=bash
# Source this to build with the feature `proj`. It finds PROJ, in this order: installed already; from
# conda-forge, if there is micromamba; or else compiled by cargo, once, in about nine CPU minutes.

proj_home=${CARGO_TARGET_DIR:-target}/test-proj
[[ $proj_home == /* ]] || proj_home=$PWD/$proj_home

if ! pkg-config --atleast-version 9.6.2 proj 2> /dev/null; then
    proj_packages=(pkg-config g++)
    if [[ -f $proj_home/lib/pkgconfig/proj.pc ]] ||
        { hash micromamba 2> /dev/null &&
            micromamba create --yes --quiet --prefix "$proj_home" --channel conda-forge 'proj>=9.6.2,<10'; }; then
        export PKG_CONFIG_PATH=$proj_home/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
        # Not LD_LIBRARY_PATH: other programs, such as openssl, crash on conda's copies of their libraries.
        export RUSTFLAGS="${RUSTFLAGS:-} -C link-arg=-Wl,-rpath,$proj_home/lib"
        export RUSTDOCFLAGS="${RUSTDOCFLAGS:-} -C link-arg=-Wl,-rpath,$proj_home/lib"
        # Without this, conda's build takes the folder itself for each datum grid that it lacks.
        export PROJ_DATA=$proj_home/share/proj
    else
        proj_packages+=(cmake make sqlite3)
        pkg-config --exists sqlite3 2> /dev/null || proj_packages+=(libsqlite3-dev)
        unset PROJ_DATA
    fi
    # Each package but libsqlite3-dev has a program of its name.
    if ! hash "${proj_packages[@]}" 2> /dev/null; then
        proj_as_root=(env DEBIAN_FRONTEND=noninteractive)
        if ((EUID)); then proj_as_root=(sudo "${proj_as_root[@]}"); fi
        "${proj_as_root[@]}" apt-get update --quiet
        "${proj_as_root[@]}" apt-get install --quiet --yes --no-install-recommends "${proj_packages[@]}"
    fi
fi
