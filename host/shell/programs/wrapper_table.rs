//! The programs that run another command, as a table.

#[derive(Clone, Copy)]
pub struct Wrapper {
    /// The options that take a value.
    pub valued: &'static str,
    /// How many operands come before the command, such as a host or a duration.
    pub skipped: usize,
    pub runs: Runs,
    /// The options that give shell code to run instead.
    pub code: &'static str,
    /// The options that give the command's directory.
    pub directory: &'static str,
    /// The options that give it a `NAME=value`.
    pub environment: &'static str,
    /// The options with which nothing is run.
    pub inert: &'static str,
    /// The options with which, given no command, it starts a shell. `*` stands for always.
    pub shell: &'static str,
    pub remote: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    /// The remaining words are a command.
    Words,
    /// The same, with a program that is named as a package: `prisma@5`.
    Package,
    /// The remaining words are joined, and run by a shell.
    Joined,
    /// Only what a `code` option gives.
    Nothing,
    /// The next word is a subcommand, which may have a row of its own.
    Subcommand,
}

const fn words(valued: &'static str) -> Wrapper {
    let runs = Runs::Words;
    Wrapper {
        valued,
        skipped: 0,
        runs,
        code: "",
        directory: "",
        environment: "",
        inert: "",
        shell: "",
        remote: false,
    }
}

const fn after_one(valued: &'static str) -> Wrapper {
    Wrapper { skipped: 1, ..words(valued) }
}

const fn group(valued: &'static str, directory: &'static str) -> Wrapper {
    Wrapper { runs: Runs::Subcommand, directory, ..words(valued) }
}

const fn container(valued: &'static str) -> Wrapper {
    Wrapper { remote: true, directory: "-w --workdir", environment: "-e --env", ..after_one(valued) }
}

const CONTAINER_RUN: &str = "-a -c -e -h -l -m -p -u -v -w --add-host --attach --cap-add --cap-drop --cidfile \
    --cpus --cpuset-cpus --device --dns --entrypoint --env --env-file --expose --gpus --group-add --health-cmd \
    --hostname --ip --ipc --label --link --log-driver --log-opt --memory --memory-swap --mount --name --net \
    --network --network-alias --pid --pids-limit --platform --publish --pull --restart --runtime --security-opt \
    --shm-size --stop-signal --stop-timeout --sysctl --tmpfs --ulimit --user --userns --volume --volumes-from \
    --workdir";

const KUBECTL: &str = "-c -f -n -s --as --cluster --container --context --env --image --kubeconfig --namespace \
    --pod-running-timeout --request-timeout --restart --server --token --user";

const UV_RUN: &str = "-p -w --directory --env-file --extra --from --group --index --index-url --only-group \
    --package --project --python --spec --with --with-editable --with-requirements";

/// The name under which a program's rows are listed.
pub fn family(program: &str) -> &str {
    match program {
        "podman" | "nerdctl" | "finch" | "docker container" => "docker",
        "docker-compose" | "podman-compose" => "docker compose",
        "oc" | "microk8s.kubectl" => "kubectl",
        "mamba" | "micromamba" => "conda",
        other => other,
    }
}

/// The row for a program, or for a program and its subcommands.
pub fn wrapper(name: &str) -> Option<Wrapper> {
    Some(match name {
        "sudo" | "doas" | "run0" | "pkexec" => Wrapper {
            directory: "-D --chdir",
            inert: "-e -l -v -K --edit --list --validate",
            shell: "-i -s --login --shell",
            ..words("-C -D -R -T -U -g -h -p -r -t -u --chdir --group --host --prompt --role --type --user")
        },
        "su" => Wrapper {
            runs: Runs::Nothing,
            code: "-c --command",
            shell: "*",
            ..words("-c -g -G -s --command --group --shell")
        },
        "runuser" => Wrapper { code: "-c --command", skipped: 0, ..words("-c -g -u -s --command --user") },
        "script" | "sg" => Wrapper { runs: Runs::Nothing, code: "-c --command", ..words("-c --command") },
        "nix-shell" => Wrapper { runs: Runs::Nothing, code: "--run --command", ..words("--run --command") },
        "env" | "genv" => Wrapper {
            directory: "-C --chdir",
            code: "-S --split-string",
            ..words("-C -P -S -u --chdir --split-string --unset")
        },
        "exec" => words("-a"),
        "nohup" | "setsid" | "busybox" | "toybox" | "unbuffer" | "chronic" | "fakeroot" | "eatmydata"
        | "noglob" | "nocorrect" | "cross-env" | "torsocks" | "valgrind" | "rlwrap" | "firejail"
        | "unshare" | "corepack" | "prlimit" | "arch" | "xcrun" => words(""),
        "time" | "gtime" => words("-f -o --format --output"),
        "nice" => words("-n --adjustment"),
        "ionice" => words("-c -n --class --classdata"),
        "stdbuf" | "gstdbuf" => words("-e -i -o --error --input --output"),
        "caffeinate" => words("-t -w"),
        "strace" | "ltrace" => words("-e -E -o -p -P -s -u"),
        "sshpass" => words("-d -f -p -P"),
        "proxychains" | "proxychains4" => words("-f"),
        "xvfb-run" => words("-e -f -n -p -s -w --server-args --server-num"),
        "nsenter" => words("-t --target"),
        "systemd-run" => words("-E -p -u --property --setenv --slice --uid --unit"),
        "dotenv" | "env-cmd" => words("-c -e -f -v"),
        "screen" => Wrapper { inert: "-r -x -X", ..words("-c -e -h -p -S -t") },
        "timeout" | "gtimeout" => after_one("-k -s --kill-after --signal"),
        "taskset" | "chrt" | "gosu" | "su-exec" | "setarch" | "faketime" => after_one(""),
        "flock" => Wrapper { code: "-c --command", ..after_one("-c -E -w --command --timeout --wait") },
        "chroot" => Wrapper { remote: true, shell: "*", ..after_one("--groups --userspec") },
        "watch" => Wrapper { runs: Runs::Joined, ..words("-n -q --interval") },
        "at" | "batch" => Wrapper { runs: Runs::Nothing, shell: "*", ..words("-f -q -t") },
        "ssh" | "autossh" | "mosh" => Wrapper {
            runs: Runs::Joined,
            remote: true,
            inert: "-G -N -O -V -W",
            shell: "*",
            ..after_one("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w")
        },

        "npx" | "pnpx" | "bunx" | "npm exec" | "npm x" | "pnpm exec" | "pnpm dlx" | "yarn exec"
        | "yarn dlx" | "bun x" => Wrapper {
            runs: Runs::Package,
            code: "-c --call",
            ..words("-c -p -w --call --package --prefix --registry --workspace")
        },
        "uvx" | "uv tool run" | "pipx run" => Wrapper { runs: Runs::Package, ..words(UV_RUN) },
        "uv run" => Wrapper { directory: "--directory", ..words(UV_RUN) },
        "conda run" => Wrapper { directory: "--cwd", ..words("-n -p --cwd --name --prefix") },
        "poetry run" | "pipenv run" | "pdm run" | "hatch run" | "rye run" | "pixi run" | "bundle exec"
        | "composer exec" | "asdf exec" | "pyenv exec" | "rbenv exec" | "op run" | "doppler run"
        | "dotenvx run" | "mise exec" | "mise x" | "railway run" => {
            words("-c -e -f -p --config --env-file --project")
        }
        "direnv exec" | "aws-vault exec" | "rustup run" => after_one("-d --duration --region"),
        "npm" | "pnpm" | "yarn" | "bun" => {
            group("-C -F --cwd --dir --filter --prefix --workspace", "-C --cwd --dir --prefix")
        }
        "uv" | "poetry" => group("-C --directory --project", "-C --directory"),
        "uv tool" | "pipx" | "conda" | "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "bundle"
        | "composer" | "asdf" | "pyenv" | "rbenv" | "op" | "doppler" | "dotenvx" | "mise" | "railway"
        | "direnv" | "aws-vault" | "rustup" | "vagrant" | "heroku" | "adb" | "lxc" | "incus"
        | "multipass" | "tmux" => group("-s -L -S", ""),
        "tmux new" | "tmux new-session" | "tmux new-window" | "tmux split-window" => {
            Wrapper { runs: Runs::Joined, directory: "-c", ..words("-c -e -F -l -n -s -t -x -y") }
        }

        "docker" => group("-c -H -l --config --context --host --log-level", ""),
        "docker compose" => group("-f -p --env-file --file --profile --project-directory --project-name", ""),
        "docker exec" | "docker compose exec" => {
            container("-e -u -w --env --env-file --index --user --workdir")
        }
        "docker run" | "docker compose run" => container(CONTAINER_RUN),
        "kubectl" => group(KUBECTL, ""),
        "kubectl exec" | "kubectl run" | "kubectl debug" | "kubectl rsh" => container(KUBECTL),
        "lxc exec" | "incus exec" | "multipass exec" => container("--cwd --env --user"),
        "adb shell" | "heroku run" => Wrapper { runs: Runs::Joined, remote: true, ..words("-a --app") },
        "vagrant ssh" => {
            Wrapper { runs: Runs::Nothing, remote: true, code: "-c --command", ..words("-c --command") }
        }
        "gcloud" | "gcloud compute" | "fly" | "flyctl" | "fly ssh" | "flyctl ssh" => group("--project", ""),
        "gcloud compute ssh" | "fly ssh console" | "flyctl ssh console" => {
            Wrapper { runs: Runs::Nothing, remote: true, code: "-C --command", ..words("-C --command") }
        }
        _ => return None,
    })
}
