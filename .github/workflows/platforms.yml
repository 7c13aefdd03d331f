# The quick suite on each system and JDK. .ci/run has the remaining checks, which need Debian.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.system }}, JDK ${{ matrix.jdk }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
        jdk: [25, 26, 27]
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line ends of the scripts
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.jdk }}
          cache: maven
      - name: Test the runtime, the test kit and, on Linux, the agent and the command line
        env:
          MAVEN_OPTS: --sun-misc-unsafe-memory-access=allow
          MODULES: ${{ runner.os == 'Linux' && 'runtime,testkit,cli' || 'runtime,testkit' }}
        run: ./mvnw --batch-mode --no-transfer-progress -Dquick -pl "$MODULES" -am verify
