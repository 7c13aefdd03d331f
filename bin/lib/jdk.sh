# shellcheck shell=bash

oldest_jdk=25
newest_jdk=27

# Sets jdk_release to the feature release of the JDK at $1, such as 25, and succeeds if gosched runs on it.
is_supported_jdk() {
    local line
    [[ -x $1/bin/java && -x $1/bin/javac && -r $1/release ]] || return 1
    while read -r line || [[ $line ]]; do
        [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]] || continue
        jdk_release=${BASH_REMATCH[1]}
        ((jdk_release >= oldest_jdk && jdk_release <= newest_jdk)) && return 0
    done <"$1/release"
    return 1
}

# Sets jdk to the first supported JDK among its arguments.
pick_jdk() {
    for jdk; do
        [[ $jdk ]] && is_supported_jdk "$jdk" && return 0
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

# Sets jdk to the home of a supported JDK, or fails with a message. It starts no JVM, since every run pays for it.
find_jdk() {
    if [[ ${GOSCHED_JDK-} ]]; then
        pick_jdk "$GOSCHED_JDK" && return 0
        echo "gosched: no JDK $oldest_jdk to $newest_jdk at $GOSCHED_JDK. Point GOSCHED_JDK at one, or unset it." >&2
        return 1
    fi
    pick_jdk "${JAVA_HOME-}" || pick_jdk_on_path || pick_jdk \
        /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        {,~}/Library/Java/JavaVirtualMachines/*/Contents/Home \
        {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
        "${SDKMAN_DIR:-${HOME-}/.sdkman}"/candidates/java/* ~/.jdks/* \
        ~/.asdf/installs/java/* ~/.local/share/mise/installs/java/* \
        "${CONDA_PREFIX:-/opt/conda}/lib/jvm" && return 0
    echo "gosched: no JDK $oldest_jdk to $newest_jdk found in JAVA_HOME, on PATH or in the usual places." \
        "Install one (a JRE is not enough), or point JAVA_HOME at it." >&2
    return 1
}
