# shellcheck shell=bash

is_jdk_25() {
    local line
    [[ -x $1/bin/java && -x $1/bin/javac && -r $1/release ]] || return 1
    while read -r line || [[ $line ]]; do
        [[ $line == JAVA_VERSION=\"25[.\"-]* ]] && return 0
    done <"$1/release"
    return 1
}

# Sets jdk to the first JDK 25 among its arguments.
pick_jdk() {
    for jdk; do
        [[ $jdk ]] && is_jdk_25 "$jdk" && return 0
    done
    return 1
}

pick_jdk_on_path() {
    local dirs dir javac
    IFS=: read -ra dirs <<<"$PATH"
    for dir in "${dirs[@]}"; do
        [[ -x $dir/javac ]] && javac=$(readlink -f -- "$dir/javac") && pick_jdk "${javac%/bin/javac}" && return 0
    done
    return 1
}

# Sets jdk to the home of a JDK 25, or fails with a message. It starts no JVM, since every run pays for it.
find_jdk() {
    if [[ ${GOSCHED_JDK-} ]]; then
        pick_jdk "$GOSCHED_JDK" && return 0
        echo "gosched: no JDK 25 at $GOSCHED_JDK. Point GOSCHED_JDK at one, or unset it." >&2
        return 1
    fi
    pick_jdk "${JAVA_HOME-}" || pick_jdk_on_path || pick_jdk \
        /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        {,~}/Library/Java/JavaVirtualMachines/*/Contents/Home \
        {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
        "${SDKMAN_DIR:-${HOME-}/.sdkman}"/candidates/java/* ~/.jdks/* \
        ~/.asdf/installs/java/* ~/.local/share/mise/installs/java/* \
        "${CONDA_PREFIX:-/opt/conda}/lib/jvm" && return 0
    echo "gosched: no JDK 25 found in JAVA_HOME, on PATH or in the usual places." \
        "Install one (a JRE is not enough), or point JAVA_HOME at it." >&2
    return 1
}
