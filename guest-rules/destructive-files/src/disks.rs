//! Block devices, and the tools that wipe them.

use hookward_sdk::{Command, Event, File, Verdict, glob, lists_any_case, path, unknown};
use locations::relative;

/// How the names of disks, and of memory, begin in /dev.
const DISKS: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- loop nbd rbd drbd bcache pmem zd mtd ada da nda nvd \
    sg root mem kmem \u{FFFC}";
/// Any other directory in /dev may be a volume group.
const HARMLESS_DIRECTORIES: &str = "fd pts shm tcp udp mqueue hugepages serial input snd dri bus usb net";

const INSTEAD: &str = "work on an image file, and leave real disks to a person";

/// One destructive form of a tool. Each list has spaces between its words.
struct Tool {
    /// Globs.
    programs: &'static str,
    /// One of these words or flags is given, if there are any.
    with: &'static str,
    /// None of these is given.
    unless: &'static str,
    /// Whether it also works on image files, and so matters only when given a device.
    takes_images: bool,
}

const fn on_device(programs: &'static str, with: &'static str, unless: &'static str) -> Tool {
    Tool { programs, with, unless, takes_images: true }
}

const fn on_volume(programs: &'static str, with: &'static str, unless: &'static str) -> Tool {
    Tool { programs, with, unless, takes_images: false }
}

/// The first row that fits a command decides.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    on_device("mke2fs mkfs.ext? mkntfs mkfs.ntfs", "", "-n --no-action"),
    on_device("mkfs.xfs newfs*", "", "-N"),
    on_device("mkfs* mkswap mkdosfs blkdiscard", "", ""),
    on_device("wipefs", "-a --all -o --offset", "-n --no-act"),
    on_device("badblocks", "-w", ""),
    on_device("fdisk gdisk cfdisk cgdisk", "", "-l --list -x --list-details -s --getsz"),
    on_device("sfdisk", "", "-l --list -d --dump -J --json -F --list-free -s --show-size -g -V --verify -n --no-act"),
    on_device("sgdisk", "-Z --zap-all -z --zap -o --clear -d --delete -n --new -N --largest-new -g --mbrtogpt -m --gpttombr -R --replicate -l --load-backup", "-P --pretend"),
    on_device("parted", "mklabel mktable mkpart mkpartfs mkfs rm resizepart resize", ""),
    on_device("cryptsetup", "luksFormat erase luksErase luksKillSlot luksRemoveKey reencrypt", ""),
    on_device("nvme", "format sanitize delete-ns write write-zeroes", ""),
    on_device("hdparm", "--security-erase --security-erase-enhanced --trim-sector-ranges --write-sector", ""),
    on_device("mdadm", "--zero-superblock -C --create", ""),
    on_device("pvcreate", "", "-t --test"),
    on_volume("lvremove vgremove pvremove lvreduce", "", "-t --test"),
    on_volume("lvm", "lvremove vgremove pvremove lvreduce", "-t --test"),
    on_volume("zpool", "destroy labelclear", ""),
    on_device("zpool", "create", "-n"),
    on_volume("zfs", "destroy rollback", "-n"),
    on_volume("btrfs", "delete del", ""),
    on_volume("diskutil", "eraseDisk eraseVolume reformat partitionDisk zeroDisk randomDisk secureErase deleteContainer deleteVolume deleteVolumeGroup splitPartition mergePartitions", ""),
];

fn is_disk(path: &str) -> bool {
    match relative(path, "/dev").map(|name| (name, name.split_once('/'))) {
        Some((_, Some((directory, _)))) => !lists_any_case(HARMLESS_DIRECTORIES, directory),
        Some((name, None)) => DISKS.split(' ').any(|start| name.to_ascii_lowercase().starts_with(start)),
        None => false,
    }
}

/// A write by one of the [`TOOLS`] is left to that tool's own finding.
pub fn overwrite(file: &File) -> Verdict {
    let Some(disk) = [file.path(), file.resolved()].into_iter().find(|path| is_disk(path)) else {
        return Verdict::Pass;
    };
    if file.command().is_some_and(|command| wipes(&command)) {
        return Verdict::Pass;
    }
    let reason =
        ["overwrites a device and what is stored on it", &locations::reached_at(file, &disk)].concat();
    Verdict::deny("device-write", reason).instead(INSTEAD)
}

pub fn tools(event: &Event) -> Verdict {
    let programs: Vec<&str> = TOOLS.iter().flat_map(|tool| tool.programs.split(' ')).collect();
    let mut verdict = Verdict::Pass;
    for dd in event.commands("dd").iter().filter(|dd| fills_unknown_target(dd)) {
        let reason = "writes to a path that is not known in advance, and may be a disk";
        verdict += Verdict::ask("device-write", reason).instead("spell the path out").about(dd);
    }
    for command in event.commands_among(&programs).iter().filter(|command| wipes(command)) {
        let reason = "destroys what a disk or volume holds";
        verdict += Verdict::ask("disk-tool", reason).instead(INSTEAD).about(command);
    }
    verdict
}

/// With a `count`, it is most likely making a file of some size.
fn fills_unknown_target(dd: &Command) -> bool {
    let words = dd.arguments();
    words.iter().any(|word| word == "of=\u{FFFC}") && !words.iter().any(|word| word.starts_with("count="))
}

fn wipes(command: &Command) -> bool {
    let operands = command.operands();
    let has =
        |list: &str| command.has_flag(list) || operands.iter().any(|operand| lists_any_case(list, operand));
    let cwd = command.cwd();
    // An unknown word may be a device, or only a size or a label beside an image's name.
    let is_unknown = |word: &&str| word.starts_with(unknown::MARK) && !word.contains('.');
    let is_image = |word: &&str| [".img", ".raw", ".iso"].iter().any(|end| word.ends_with(end));
    let has_device = operands.iter().any(|word| is_disk(&path::join(&cwd, word)))
        || operands.iter().any(is_unknown) && !operands.iter().any(is_image);
    let is_for = |tool: &&Tool| tool.programs.split(' ').any(|name| glob::matches(name, command.program()));
    let given = |list: &str| !list.is_empty() && has(list);
    let form = TOOLS.iter().filter(is_for).find(|tool| tool.with.is_empty() || given(tool.with));
    !command.has_flag("--help --version")
        && form.is_some_and(|tool| !given(tool.unless) && (has_device || !tool.takes_images))
}
