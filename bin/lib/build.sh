# shellcheck shell=bash disable=SC2154
# Keeps the jars of a checkout up to date for bin/gosched, which sets home, jdk, jdk_release and cli_jvm.

# The command line's classes, loaded and linked ahead of time. A cache suits only the JDK that wrote it.
cli_cache=$home/cli/target/gosched-cli-$jdk_release.aot
# The same for a source file's JVM, which loads the compiler too. The command line passes it on.
source_cache=$home/runtime/target/gosched-source-$jdk_release.jsa
# Exists from the start of a build to its successful end, so that nobody runs a half-written jar.
build_started=$home/target/build-started

jar_of() {
    case $1 in
        runtime) echo "$home/runtime/target/gosched.jar" ;;
        *) echo "$home/$1/target/gosched-$1.jar" ;;
    esac
}

# Directories count as sources, since deleting a file shows only there.
is_stale() {
    local jar
    jar=$(jar_of "$1")
    [[ ! -f $jar || $(find "$home"/{pom.xml,{runtime,"$1"}/{pom.xml,src/main},runtime/src/premain} -newer "$jar" -print -quit) ]]
}

any_stale() {
    local module
    for module; do
        is_stale "$module" && return 0
    done
    [[ -e $build_started ]]
}

is_cache_stale() {
    [[ ! -f $cli_cache || $(jar_of cli) -nt $cli_cache || $(jar_of runtime) -nt $cli_cache ]]
}

build_jars() {
    local module IFS=,
    echo "gosched: building $*" >&2
    [[ ! -e $build_started ]] || rm -f "$home"/*/target/gosched*.jar
    touch "$build_started"
    if ! GOSCHED_JDK=$jdk "$home/bin/mvn" --quiet --batch-mode -Dquick -Dmaven.test.skip -pl "$*" package; then
        echo "gosched: the build failed." >&2
        exit 1
    fi
    # Dated from the start, so that an edit made during the build causes another.
    for module; do
        touch -r "$build_started" "$(jar_of "$module")"
    done
    rm -f "$home"/cli/target/*.aot "$home"/runtime/target/*.jsa "$build_started"
}

# The caches only save time: a JVM that cannot write or use one goes without.
# They hold no machine code, which would tie the checkout to this CPU.
build_caches() {
    local any_source=$home/target/Warm.java
    echo 'void main() { dev.gosched.Go.run(() -> dev.gosched.Go.go(IO::println)); }' >"$any_source"
    if "$jdk/bin/java" "-XX:ArchiveClassesAtExit=$source_cache.new" --add-opens=java.base/java.lang=ALL-UNNAMED \
        -cp "$(jar_of runtime)" dev.gosched.agent.Takeover "$any_source" >/dev/null 2>&1; then
        mv "$source_cache.new" "$source_cache" 2>/dev/null || :
    fi
    "${cli_jvm[@]}" "-XX:AOTCacheOutput=$cli_cache.new" -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching \
        -Dgosched.handoff=/dev/null dev.gosched.cli.Gosched run --procs 1 "$any_source" argument \
        >/dev/null 2>&1 || : >"$cli_cache.new"
    mv "$cli_cache.new" "$cli_cache"
}

# The kernel drops the lock however its holder ends. macOS has no flock command.
lock_descriptor_9() {
    if command -v flock >/dev/null; then flock 9; else perl -e 'flock(STDIN, 2) or die $!' <&9; fi
}

build_if_stale() {
    any_stale "$@" || is_cache_stale || return 0
    mkdir -p "$home/target"
    {
        lock_descriptor_9
        if any_stale "$@"; then build_jars "$@"; fi
        if is_cache_stale; then build_caches; fi
    } 9>"$home/target/build.lock" </dev/null >&2 3>&-
}
