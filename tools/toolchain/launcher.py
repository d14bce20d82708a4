"""The body of ./bazelw: starts the pinned Bazel on the pinned compiler."""

from __future__ import annotations

import os
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

from prefixes import PLATFORM, build_once, ensure, run

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parents[1]
_JAVA_STUB = _ROOT / "third_party/rules_java_stub"
_RULES_CC_PACKAGE = "bazel-rules-cc"


def _trust_store(bazel: Path) -> Path | None:
    """Returns the machine's certificates as Java wants them.

    Bazel's JVM would otherwise fail to download weights under a private authority.
    """
    bundle = ssl.get_default_verify_paths().cafile
    bundle = bundle or "/etc/ssl/certs/ca-certificates.crt"
    if not Path(bundle).is_file():
        return None

    def convert(folder: Path) -> None:
        java = bazel / "lib/jvm/bin/java"
        run(java, _HERE / "Trust.java", bundle, folder / "trust.jks")

    return build_once("trust", Path(bundle).read_text("utf-8"), convert) / "trust.jks"


def _packaged_rules_cc() -> Path | None:
    """Returns Debian's rules_cc, which spares a machine the need to reach GitHub.

    Without it, Bazel downloads the same release, which WORKSPACE pins.
    """
    if not shutil.which("apt-get"):
        return None

    def unpack(folder: Path) -> None:
        # apt does not need root if it has a state folder of its own.
        state = folder / "apt"
        (state / "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", f"-oDir::State::Lists={state}"]
        apt += [f"-oDir::Cache={state}", "-oAPT::Sandbox::User=root"]
        subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)
        run(*apt, "download", _RULES_CC_PACKAGE, cwd=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
        shutil.rmtree(state)

    try:
        folder = build_once("rules_cc", _RULES_CC_PACKAGE, unpack)
    except subprocess.CalledProcessError:
        return None
    return folder / "usr/share/bazel/rules/cc"


def _compiler_environment(prefix: Path) -> dict[str, str]:
    if PLATFORM == "osx-arm64":
        xcrun = ["xcrun", "--show-sdk-path"]
        return {
            "CC": f"{prefix}/bin/arm64-apple-darwin20.0.0-clang",
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "BAZEL_USE_CPP_ONLY_TOOLCHAIN": "1",
            "SDKROOT": subprocess.check_output(xcrun, text=True).strip(),
        }
    triple = f"{os.uname().machine}-conda-linux-gnu"
    return {
        "CC": f"{prefix}/bin/{triple}-gcc",
        # With a wider PATH, the build would pick up the host's linker.
        "PATH": f"{prefix}/{triple}/bin",
    }


def _in_own_workspace() -> bool:
    return _ROOT in (Path.cwd(), *Path.cwd().parents)


def _git_folder() -> Path:
    """Returns a folder with just what `git_repository` runs, for the PATH."""
    programs = [Path(found) for found in map(shutil.which, ["git", "ssh"]) if found]

    def link(folder: Path) -> None:
        for program in programs:
            (folder / program.name).symlink_to(program)

    return build_once("git", str(programs), link)


def _other_libtorch() -> Path | None:
    """Returns the folder that ESMARK_LIBTORCH names. `cuda` is PyPI's wheel."""
    chosen = os.environ.get("ESMARK_LIBTORCH")
    if not chosen:
        return None
    if chosen == "cuda":
        return next(ensure("cuda").glob("lib/python*/site-packages/torch"))
    folder = Path(chosen).resolve()
    if not (folder / "include/ATen").is_dir():
        sys.exit(f"bazelw: ESMARK_LIBTORCH is not `cuda`, and {folder} has no ATen")
    return folder


def _machine_bazelrc() -> Path:
    """Returns a bazelrc with the options that name folders of this machine."""
    prefix = ensure("build")
    environment = {"ESMARK_PREFIX": str(prefix), **_compiler_environment(prefix)}
    if not _in_own_workspace():
        environment["PATH"] += f":{_git_folder()}"
    environment["ESMARK_CHARTS_PREFIX"] = str(ensure("charts"))
    environment["ESMARK_SETUP_PYTHON"] = sys.executable
    options = [f"--repo_env={name}={value}" for name, value in environment.items()]
    options.append(f"--define=PYTHON3={sys.executable}")
    options.append(f"--override_repository=rules_java_builtin={_JAVA_STUB}")
    if "SDKROOT" in environment:
        options.append(f"--action_env=SDKROOT={environment['SDKROOT']}")
    if libtorch := _other_libtorch():
        options.append(f"--repo_env=ESMARK_LIBTORCH={libtorch}")
    if rules_cc := _packaged_rules_cc():
        options.append(f"--override_repository=rules_cc={rules_cc}")
    text = "".join(f'common "{option}"\n' for option in options)

    def write(folder: Path) -> None:
        (folder / "bazelrc").write_text(text, "utf-8")

    return build_once("bazelrc", text, write) / "bazelrc"


def main() -> None:
    try:
        bazel = ensure("bazel")
        startup = [
            f"--bazelrc={_HERE / 'required.bazelrc'}",
            f"--bazelrc={_machine_bazelrc()}",
            f"--server_javabase={bazel}/lib/jvm",
            # This Bazel's helper programs find their libraries only from here.
            f"--output_user_root={bazel}/share/bazel",
        ]
        if store := _trust_store(bazel):
            startup.append(f"--host_jvm_args=-Djavax.net.ssl.trustStore={store}")
    except subprocess.CalledProcessError as error:
        sys.exit(
            f"bazelw: set-up failed: {error}\n"
            "It needs Python 3 with venv, and a way to conda-forge and PyPI."
        )
    # The `bazel` script beside it loses the quoting of arguments.
    program = f"{bazel}/bin/bazel-real"
    os.execv(program, [program, *startup, *sys.argv[1:]])


if __name__ == "__main__":
    main()
