//! The package managers, and their commands that name packages.

use super::read::{self, Reader};
use crate::manifest::requirements::INDEX_OPTIONS;

pub struct Manager {
    pub programs: &'static str,
    /// The options that take a value.
    pub valued: &'static str,
    /// The options that name a registry.
    pub registry: &'static str,
    /// Each command's leading operands, and what reads the rest. An operand lists its aliases, or is `*`.
    pub commands: &'static [(&'static [&'static str], Reader)],
}

const NPM_INSTALL: &str = "install add i in ins inst insta instal isnt isnta isntal isntall install-test it \
                           update u up upgrade udpate";

pub const MANAGERS: &[Manager] = &[
    Manager {
        programs: "npm",
        valued: "-C -w --workspace --prefix --registry --tag --loglevel --omit --include --cache --userconfig \
                 --save-prefix --install-strategy --before --cpu --os --libc --otp --scope --location --only \
                 --fetch-retries --fetch-timeout --maxsockets --proxy --https-proxy --cafile --script-shell",
        registry: "--registry --userconfig",
        commands: &[(&[NPM_INSTALL], read::npm), (&["pkg", "set"], read::npm_fields)],
    },
    Manager {
        programs: "pnpm bun",
        valued: "-C -F --dir --cwd --filter --filter-prod --registry --reporter --loglevel --store-dir --depth \
                 --virtual-store-dir --modules-dir --lockfile-dir --global-dir --allow-build --backend --linker \
                 --cache-dir --config --omit --cpu --os --network-concurrency --child-concurrency \
                 --package-import-method --save-catalog-name",
        registry: "--registry",
        commands: &[
            (&["add a install i install-test it update up upgrade"], read::npm),
            (&["recursive", "add install i update up"], read::npm),
            (&["pkg", "set"], read::npm_fields),
            (&["pm", "pkg", "set"], read::npm_fields),
        ],
    },
    Manager {
        programs: "yarn yarnpkg",
        valued: "--cwd --registry --mode --modules-folder --cache-folder --network-timeout --mutex --scope \
                 --pattern --prefix --network-concurrency",
        registry: "--registry",
        commands: &[
            (&["add up upgrade"], read::npm),
            (&["global", "add upgrade"], read::npm),
            (&["workspace", "*", "add up upgrade"], read::npm),
        ],
    },
    Manager {
        programs: "pip pipx",
        valued: "-r -c -e -t -i -f -C --requirement --constraint --editable --target --index-url --find-links \
                 --extra-index-url --platform --python --python-version --implementation --abi --root --prefix \
                 --src --upgrade-strategy --config-settings --global-option --no-binary --only-binary --log \
                 --progress-bar --root-user-action --report --group --proxy --retries --timeout --cert \
                 --default-timeout --exists-action --trusted-host --client-cert --cache-dir --use-feature \
                 --use-deprecated --keyring-provider --build-constraint --pip-args --suffix",
        registry: INDEX_OPTIONS,
        commands: &[(&["install"], read::pip)],
    },
    Manager {
        programs: "uv",
        valued: "-r -c -e -b -p -i -f -m -P -C -t -w --requirement --requirements --constraint --constraints \
                 --override --overrides --build-constraints --python --index --default-index --index-url \
                 --extra-index-url --find-links --index-strategy --marker --group --optional --extra --package \
                 --script --rev --tag --branch --bounds --directory --project --cache-dir --color --config-file \
                 --upgrade-package --reinstall-package --refresh-package --resolution --prerelease --target \
                 --prefix --exclude-newer --link-mode --no-binary --only-binary --python-version --with --from \
                 --python-platform --config-setting --keyring-provider --torch-backend --allow-insecure-host \
                 --no-build-isolation-package --no-binary-package --no-build-package",
        registry: INDEX_OPTIONS,
        commands: &[
            (&["add"], read::pip),
            (&["pip tool", "install"], read::pip),
            (&["lock sync"], read::uv_upgrades),
        ],
    },
    Manager {
        programs: "poetry",
        valued: "-C -P -G -E --directory --project --group --extras --optional --python --platform --source \
                 --markers",
        registry: "--source",
        commands: &[(&["add"], read::python), (&["self", "add"], read::python)],
    },
    Manager {
        programs: "cargo",
        valued: "-C -Z -F -p -j --color --config --features --package --rename --manifest-path --lockfile-path \
                 --path --base --git --branch --tag --rev --registry --index --target --target-dir --version \
                 --vers --precise --root --bin --example --profile --jobs",
        registry: "--registry --index",
        commands: &[(&["add install"], read::cargo), (&["update"], read::cargo_update)],
    },
    Manager {
        programs: "dotnet",
        valued: "-v -f -s -a --version --framework --source --add-source --package-directory --project --file \
                 --tool-path --tool-manifest --configfile --verbosity --arch",
        registry: "-s --source --add-source --configfile",
        commands: &[
            (&["add", "package"], read::dotnet),
            (&["add", "*", "package"], read::dotnet),
            (&["package", "add update"], read::dotnet),
            (&["tool", "install update"], read::dotnet),
        ],
    },
    Manager {
        programs: "go",
        valued: "-C -o -p -tags -modfile -mod -ldflags -gcflags -require -replace --require --replace",
        registry: "",
        commands: &[(&["get install"], read::go), (&["mod", "edit"], read::go_edit)],
    },
];
