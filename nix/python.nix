# The two Pythons: one that runs `memory-ci`, and one that also runs the contract tests.
{ lib, pkgs }:
let
  # nixos-26.05 has a shtab that knows no fish, so this is the wheel in requirements/dev.txt.
  shtab =
    available:
    available.buildPythonPackage rec {
      pname = "shtab";
      version = "1.14.2";
      format = "wheel";
      src = pkgs.fetchPypi {
        inherit pname version format;
        dist = "py3";
        python = "py3";
        sha256 = "05459b3dcfbae82b2d0ea18bf557e7547a3ac2f42e69d4ca6575ea2ae7383d6d";
      };
    };

  satisfying =
    available: requirement:
    let
      parts = builtins.match "([a-z0-9-]+)>=([0-9.]+)" requirement;
      package = (available // { shtab = shtab available; }).${builtins.head parts};
    in
    if parts == null then
      throw "pyproject.toml asks for ${requirement}, and the flake reads only NAME>=VERSION"
    else if lib.versionOlder package.version (builtins.elemAt parts 1) then
      throw "pyproject.toml asks for ${requirement}, and the flake has ${package.version}"
    else
      package;

  inherit (builtins.fromTOML (builtins.readFile ../pyproject.toml)) project;
  dependencies = available: map (satisfying available) project.dependencies;
in
{
  python = pkgs.python3.withPackages dependencies;

  testPython = pkgs.python3.withPackages (
    available:
    dependencies available
    ++ [
      available.hypothesis
      available.jsonschema
      available.pytest
      available.pyyaml
    ]
    ++ lib.optional (lib.versionOlder available.pytest.version "9") available.pytest-subtests
  );
}
