# Builds each system's package, installs it, and runs its self-check. Untried: it has only been linted.
name: Packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # A Linux package runs on systems at least as new as the one that built it.
        os: [ubuntu-24.04, windows-2025, macos-15] # The disk image is for Apple silicon.
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Build and check the archive and the .deb
        if: runner.os == 'Linux'
        run: |
          packaging/bundle
          sudo apt-get update
          sudo apt-get install --yes xvfb ./dist/*.deb
          reloclab list
          xvfb-run --auto-servernum reloclab-app --self-check
          tar -xf dist/*.tar.xz -C "$RUNNER_TEMP"
          xvfb-run --auto-servernum "$RUNNER_TEMP/reloclab/reloclab-app" --self-check

      - name: Build and check the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install nsis --yes --no-progress
          packaging\bundle.bat
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          $folder = "$env:RUNNER_TEMP\lab"
          Start-Process (Get-Item dist\*.exe).FullName -Wait -ArgumentList "/S /D=$folder"
          & "$folder\reloclab.exe" list
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          $check = Start-Process "$folder\reloclab-app.exe" -Wait -PassThru -ArgumentList "--self-check"
          Get-Content "$env:LOCALAPPDATA\reloclab\self-check.txt"
          exit $check.ExitCode

      - name: Build and check the disk image
        if: runner.os == 'macOS'
        run: |
          packaging/bundle
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/lab"
          "$RUNNER_TEMP/lab/Relocation Lab.app/Contents/MacOS/reloclab" list
          "$RUNNER_TEMP/lab/Relocation Lab.app/Contents/MacOS/reloclab-app" --self-check

      - uses: actions/upload-artifact@v4
        with:
          name: reloclab-${{ matrix.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error
