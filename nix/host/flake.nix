{
  description = "The little of nixpkgs that Memory CI uses, made from this machine's toolchain";

  # scripts/pinned-build.py puts the toolchain in the store and writes host.json beside this file.
  outputs =
    _:
    let
      host =
        if builtins.pathExists ./host.json then
          builtins.fromJSON (builtins.readFile ./host.json)
        else
          throw "the host input needs preparing: run Nix as `python3 scripts/pinned-build.py nix ...`";

      lib = {
        genAttrs =
          names: value:
          builtins.listToAttrs (
            map (name: {
              inherit name;
              value = value name;
            }) names
          );
        optional = wanted: item: if wanted then [ item ] else [ ];
        optionalString = wanted: text: if wanted then text else "";
        versionOlder = one: other: builtins.compareVersions one other < 0;
      };
    in
    {
      inherit lib;

      # Only the machine's own system can be built. The others are evaluated by `nix flake check`.
      legacyPackages = lib.genAttrs [
        "aarch64-darwin"
        "aarch64-linux"
        "x86_64-darwin"
        "x86_64-linux"
      ] (system: import ./packages.nix { inherit host lib system; });
    };
}
