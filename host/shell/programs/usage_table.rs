//! What common programs read, write, move and delete, as a table.

use crate::event::Access::{self, Delete, Permissions, Read, Write};

/// Each list of options is as `Options` takes them. In a list of flags, `*` stands for always.
#[derive(Clone, Copy)]
pub struct Usage {
    pub operands: Operands,
    /// The options that take a value.
    pub valued: &'static str,
    /// If the first operand is a pattern, script or mode: the options that give it instead.
    pub script: Option<&'static str>,
    /// The options whose value is a file that is read.
    pub reads: &'static str,
    /// The options whose value is a file that is written.
    pub writes: &'static str,
    pub recursive: &'static str,
    /// The flags with which the operands are rewritten, not just read.
    pub in_place: &'static str,
    /// The flags with which the operands are left alone.
    pub inert: &'static str,
    pub prints: Prints,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    None,
    All(Access),
    /// The first is accessed, and the others are not files.
    First(Access),
    /// The first is written, from the others.
    Archive,
    /// The first is read, and the second written.
    Filter,
    /// The last is the destination of the others, which are accessed like this, if at all.
    Transfer(Option<Access>),
    /// A transfer in which `HOST:PATH` and URLs are elsewhere.
    Upload(Access),
    /// All are written with standard input.
    Tee,
    /// The first is a subcommand, which may have a row of its own.
    Subcommand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prints {
    Unknown,
    /// Nothing, and it is taken to succeed.
    Nothing,
    /// Its input, unless it is given options.
    Input,
    /// The lines of its input, in some order.
    Lines,
    /// Some of the lines of its input.
    SomeLines,
    /// The same, or with `-l` the names of files.
    Matches,
    /// The entries of a directory.
    Entries,
}

const fn row(operands: Operands, valued: &'static str) -> Usage {
    let prints = Prints::Unknown;
    Usage {
        operands,
        valued,
        script: None,
        reads: "",
        writes: "",
        recursive: "",
        in_place: "",
        inert: "",
        prints,
    }
}

const fn reads(valued: &'static str) -> Usage {
    row(Operands::All(Read), valued)
}

const fn quiet(operands: Operands, valued: &'static str, recursive: &'static str) -> Usage {
    Usage { recursive, prints: Prints::Nothing, ..row(operands, valued) }
}

const fn writes(valued: &'static str) -> Usage {
    quiet(Operands::All(Write), valued, "")
}

const fn sends(valued: &'static str, reads: &'static str) -> Usage {
    Usage { reads, ..row(Operands::None, valued) }
}

const fn cloud_copy(access: Access, recursive: &'static str) -> Usage {
    const VALUED: &str = "-x --acl --cache-control --content-type --endpoint-url --exclude --include --profile \
        --region --sse --storage-class";
    Usage { inert: "-n --dry-run --dryrun", recursive, ..row(Operands::Upload(access), VALUED) }
}

const fn search(valued: &'static str, recursive: &'static str) -> Usage {
    let script = Some("-e -f --file --regexp");
    Usage {
        script,
        reads: "-f --file",
        recursive,
        inert: "--files",
        prints: Prints::Matches,
        ..reads(valued)
    }
}

const RECURSIVE: &str = "-r -R --recursive";
const TARGET: &str = "-t -S --suffix --target-directory";

/// The row for a program, or for a program and its subcommands.
pub fn usage(name: &str) -> Option<Usage> {
    Some(match name {
        "cat" | "gcat" | "pv" => Usage { prints: Prints::Input, ..reads("") },
        "tac" => Usage { prints: Prints::Lines, ..reads("-s") },
        "sort" | "shuf" => {
            Usage { writes: "-o --output", prints: Prints::Lines, ..reads("-k -o -S -t -T --key --output") }
        }
        "uniq" => Usage { prints: Prints::Lines, ..row(Operands::Filter, "-f -s -w") },
        "head" | "tail" | "ghead" | "gtail" => {
            Usage { prints: Prints::SomeLines, ..reads("-c -n --bytes --lines") }
        }
        "less" | "more" | "most" | "view" | "bat" | "batcat" => {
            reads("-l -p -r --language --line-range --style")
        }
        "rev" | "strings" | "zcat" | "zless" | "bzcat" | "xzcat" | "zstdcat" | "expand" | "unexpand"
        | "hd" | "cmp" | "comm" | "tsort" | "pr" | "fmt" | "lp" | "lpr" | "pastebinit" | "xclip"
        | "split" | "csplit" => reads("-n"),
        "nl" | "fold" | "column" => reads("-b -c -n -s -v -w"),
        "od" | "hexdump" => reads("-A -e -j -n -N -s -t"),
        "xxd" => row(Operands::Filter, "-c -g -l -o -s"),
        "base64" | "base32" | "basenc" | "uuencode" => {
            Usage { reads: "--input", writes: "-o", ..reads("-b -o -w") }
        }
        "cut" => reads("-b -c -d -f --bytes --characters --delimiter --fields"),
        "paste" | "join" => reads("-1 -2 -a -d -e -j -o -t"),
        "iconv" => Usage { writes: "-o --output", ..reads("-f -o -t --from-code --output --to-code") },
        "diff" | "sdiff" | "colordiff" | "diff3" | "delta" => {
            Usage { recursive: "-r --recursive", ..reads("-C -I -L -U -W -x -X --exclude --label") }
        }
        "grep" | "egrep" | "fgrep" | "ggrep" | "zgrep" | "ugrep" => search(
            "-A -B -C -d -D -e -f -m --after-context --before-context --context --exclude --exclude-dir --file \
             --include --max-count --regexp",
            "-r -R --recursive --dereference-recursive",
        ),
        "rg" => search(
            "-A -B -C -d -e -E -f -g -j -m -M -r -t -T --after-context --before-context --color --context --file \
             --glob --iglob --max-columns --max-count --max-depth --regexp --replace --sort --type --type-not",
            "*",
        ),
        "ag" | "ack" => search("-A -B -C -G -m --ignore --ignore-dir", "*"),
        "sed" | "gsed" => Usage {
            script: Some("-e -f --expression --file"),
            reads: "-f --file",
            in_place: "-i -I --in-place",
            ..reads("-e -f -i? -l --expression --file")
        },
        "awk" | "gawk" | "mawk" | "nawk" => Usage {
            script: Some("-e -f --file"),
            reads: "-f --file",
            in_place: "-i",
            ..reads("-e -f -F -i -v --assign --field-separator --file")
        },
        "jq" | "gojq" | "jaq" => Usage {
            script: Some("-f --from-file"),
            reads: "--rawfile --slurpfile",
            inert: "--args --jsonargs",
            ..reads("-L --arg,2 --argjson,2 --indent --rawfile,2 --slurpfile,2")
        },
        "yq" | "tomlq" | "xq" => {
            Usage { script: Some(""), in_place: "-i --inplace --in-place", ..reads("-I -o -p --arg,2") }
        }
        "sd" => Usage { script: Some(""), in_place: "*", inert: "-p --preview", ..reads("-f -n") },
        "ls" | "gls" => Usage { prints: Prints::Entries, ..row(Operands::None, "-I -w") },

        "rm" | "grm" | "srm" => quiet(Operands::All(Delete), "", RECURSIVE),
        "rmdir" | "unlink" => quiet(Operands::All(Delete), "", ""),
        "rimraf" | "del-cli" | "trash" | "trash-put" | "gio trash" => quiet(Operands::All(Delete), "", "*"),
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "chcon" => {
            Usage { script: Some("--reference"), ..quiet(Operands::All(Permissions), "", "-R --recursive") }
        }
        "setfacl" => {
            quiet(Operands::All(Permissions), "-m -M -x -X --modify --remove --set", "-R --recursive")
        }
        "cp" | "gcp" => quiet(Operands::Transfer(Some(Read)), TARGET, "-a -r -R --archive --recursive"),
        "ditto" => quiet(Operands::Transfer(Some(Read)), "", "*"),
        "mv" | "gmv" => quiet(Operands::Transfer(Some(Access::Move)), TARGET, ""),
        "ln" | "gln" | "link" => quiet(Operands::Transfer(None), TARGET, ""),
        "install" | "ginstall" => quiet(
            Operands::Transfer(Some(Read)),
            "-g -m -o -S -t --group --mode --owner --target-directory",
            "",
        ),
        "tee" | "sponge" => Usage { prints: Prints::Input, ..row(Operands::Tee, "") },
        "touch" => writes("-d -r -t --date --reference"),
        "mkdir" | "mkfifo" => writes("-m --mode"),
        "truncate" => writes("-r -s --reference --size"),
        "fallocate" => writes("-l -o --length --offset"),
        "shred" | "gshred" => writes("-n -s --iterations --random-source --size"),
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "sudoedit" | "dos2unix" | "unix2dos" => {
            Usage { in_place: "*", ..reads("-c -S -u --cmd --eval") }
        }
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "lz4" => {
            Usage { recursive: "-r --recursive", writes: "-o", inert: "-l -t", ..reads("-o -S -T") }
        }
        "zip" => Usage { recursive: RECURSIVE, ..row(Operands::Archive, "-b -i -n -P -x") },
        "7z a" | "7za a" | "7zz a" | "rar a" => Usage { recursive: "*", ..row(Operands::Archive, "") },
        "unzip" => Usage { writes: "-d", ..row(Operands::First(Read), "-d -P -x") },
        "gpg" | "gpg2" | "age" => {
            Usage { writes: "-o --output", ..reads("-i -o -r -u --output --recipient") }
        }
        "openssl" => Usage { writes: "-out -keyout", ..sends("-in -keyout -out", "-in") },
        "ssh-keygen" => {
            Usage { writes: "-f", inert: "-e -F -l -L -y", ..row(Operands::None, "-b -C -f -N -P -t") }
        }

        "wipefs" => Usage { inert: "-n --no-act", ..writes("-O -o -t --offset --types") },
        "mkswap" | "mke2fs" | "mkntfs" | "mkdosfs" | "newfs" | "mkfs" => {
            Usage { inert: "--dry-run", ..writes("-b -E -i -I -L -m -N -O -t -T -U --label --type") }
        }
        "blkdiscard"
        | "pvcreate"
        | "pvremove"
        | "cryptsetup luksFormat"
        | "cryptsetup erase"
        | "nvme format" => writes("-c -l -o -s --type"),
        "fdisk" | "sfdisk" | "cfdisk" | "gdisk" | "sgdisk" | "parted" => Usage {
            inert: "-d -J -l -p -P --dump --json --list --no-act --pretend --print",
            ..row(Operands::First(Write), "-a -c -n -t")
        },

        "scp" | "docker cp" | "podman cp" | "kubectl cp" | "docker compose cp" => quiet(
            Operands::Upload(Read),
            "-c -F -i -J -l -n -o -P -S",
            if name == "scp" { "-r" } else { "*" },
        ),
        "rsync" => Usage {
            inert: "-n --dry-run --list-only",
            ..quiet(
                Operands::Upload(Read),
                "-B -e -f -T --backup-dir --bwlimit --chmod --chown --exclude --exclude-from --files-from --filter \
                 --include --include-from --link-dest --log-file --port --rsh --rsync-path --timeout",
                "-a -r --archive --recursive",
            )
        },
        "aws s3 cp" | "gsutil cp" | "gcloud storage cp" | "s3cmd put" | "mc cp" => {
            cloud_copy(Read, RECURSIVE)
        }
        "aws s3 mv" | "gsutil mv" | "gcloud storage mv" => cloud_copy(Read, RECURSIVE),
        "aws s3 sync"
        | "gsutil rsync"
        | "gcloud storage rsync"
        | "rclone copy"
        | "rclone copyto"
        | "rclone sync"
        | "rclone move"
        | "azcopy copy" => cloud_copy(Read, "*"),
        "aws s3api put-object" => sends("--body", "--body"),
        "az storage blob upload" | "az storage file upload" => {
            sends("-f --file --source", "-f --file --source")
        }
        "gh gist create" | "gh gist new" | "glab snippet create" => {
            reads("-d -f -t --desc --filename --title")
        }
        "gh release create" | "gh release upload" => Usage {
            script: Some(""),
            reads: "-F --notes-file",
            ..reads("-F -n -R -t --notes --notes-file --repo --target --title")
        },
        "gh pr" | "gh issue" => sends("-b -F -t --body --body-file --title", "-F --body-file"),
        "gh api" => sends("--input", "--input"),
        "mail" | "mailx" | "mutt" => sends("-a -A -s", "-a -A"),
        "sqlite" | "sqlite3" | "litecli" | "duckdb" => Usage {
            reads: "-init",
            ..row(Operands::First(Read), "-c -cmd -init -newline -nullvalue -s -separator -vfs")
        },
        "psql" => Usage { writes: "-o --output", ..sends("-c -f -o --command --file --output", "-f --file") },

        "aws" | "aws s3" | "aws s3api" | "gsutil" | "gcloud" | "gcloud storage" | "az" | "az storage"
        | "az storage blob" | "az storage file" | "rclone" | "s3cmd" | "mc" | "azcopy" | "gh" | "gh gist"
        | "gh release" | "glab" | "glab snippet" | "docker" | "docker compose" | "podman" | "kubectl"
        | "7z" | "7za" | "7zz" | "rar" | "gio" | "cryptsetup" | "nvme" => row(
            Operands::Subcommand,
            "-f -h -n -o --context --endpoint-url --namespace --profile --project --region",
        ),
        _ if name.starts_with("mkfs.") || name.starts_with("newfs_") => return usage("mkfs"),
        _ => return None,
    })
}
