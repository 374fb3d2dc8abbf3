# shellcheck shell=bash
# What the scripts here share. Each `need_` function installs what is missing.

# Outside the checkout, so that `cargo clean` and a new clone keep it.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/bevy_orrery

# step COMMAND...: says what runs, and when.
step() {
    printf '\n== %d min: %s\n' $((SECONDS / 60)) "$*"
    "$@"
}

# need_debian PACKAGE...
need_debian() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# need_conda FOLDER PACKAGE...: from conda-forge, with micromamba.
need_conda() {
    [ -f "$1/complete" ] && return
    rm -rf "$1"
    micromamba create --quiet --yes --channel conda-forge --prefix "$@"
    touch "$1/complete"
}

# need_crate NAME VERSION: puts its programs on the PATH. Optimising them takes longer than it saves.
need_crate() {
    local root=$tools/$1-$2
    PATH=$root/bin:$PATH
    [ -d "$root/bin" ] && return
    env -u RUSTFLAGS -u CARGO_TARGET_DIR cargo install --debug --locked --root "$root" "$1@$2" \
        --config profile.dev.debug=false --config 'profile.dev.package."*".opt-level=0'
}
