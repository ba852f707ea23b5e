//! A component that imports WASI loads, and finds an empty world that is the same each time.

use crate::support::World;
use crate::support::guest::Guest;

/// As much of WASI as these guests use.
const WASI: &str = "
    package wasi:io@0.2.3 {
        interface error { resource error; }
        interface poll { resource pollable { block: func(); } poll: func(in: list<borrow<pollable>>) -> list<u32>; }
        interface streams {
            use error.{error};
            variant stream-error { last-operation-failed(error), closed }
            resource input-stream { read: func(len: u64) -> result<list<u8>, stream-error>; }
            resource output-stream { blocking-write-and-flush: func(contents: list<u8>) -> result<_, stream-error>; }
        }
    }
    package wasi:cli@0.2.3 {
        interface environment { get-environment: func() -> list<tuple<string, string>>; get-arguments: func() -> list<string>; }
        interface stdin { use wasi:io/streams@0.2.3.{input-stream}; get-stdin: func() -> input-stream; }
        interface stdout { use wasi:io/streams@0.2.3.{output-stream}; get-stdout: func() -> output-stream; }
        interface exit { exit: func(status: result); }
    }
    package wasi:clocks@0.2.3 {
        interface monotonic-clock {
            use wasi:io/poll@0.2.3.{pollable};
            now: func() -> u64;
            subscribe-duration: func(when: u64) -> pollable;
        }
    }
    package wasi:random@0.2.3 { interface random { get-random-u64: func() -> u64; get-random-bytes: func(len: u64) -> list<u8>; } }
    package wasi:filesystem@0.2.3 {
        interface preopens { resource descriptor; get-directories: func() -> list<tuple<descriptor, string>>; }
    }
    package wasi:sockets@0.2.3 {
        interface tcp-create-socket {
            resource tcp-socket;
            enum error-code { unknown, access-denied }
            enum ip-address-family { ipv4, ipv6 }
            create-tcp-socket: func(address-family: ip-address-family) -> result<tcp-socket, error-code>;
        }
    }
    package wasi:keyvalue@0.2.3 { interface store { open: func(); } }";

/// Interface, function, and the name and type that it has in a guest.
const FUNCTIONS: [(&str, &str, &str); 16] = [
    ("io/poll", "[method]pollable.block", "$block (param i32)"),
    ("io/poll", "poll", "$poll (param i32 i32 i32)"),
    ("io/streams", "[method]input-stream.read", "$read (param i32 i64 i32)"),
    ("io/streams", "[method]output-stream.blocking-write-and-flush", "$write (param i32 i32 i32 i32)"),
    ("cli/environment", "get-environment", "$environment (param i32)"),
    ("cli/environment", "get-arguments", "$arguments (param i32)"),
    ("cli/stdin", "get-stdin", "$stdin (result i32)"),
    ("cli/stdout", "get-stdout", "$stdout (result i32)"),
    ("cli/exit", "exit", "$exit (param i32)"),
    ("clocks/monotonic-clock", "now", "$now (result i64)"),
    ("clocks/monotonic-clock", "subscribe-duration", "$timer (param i64) (result i32)"),
    ("random/random", "get-random-u64", "$random (result i64)"),
    ("random/random", "get-random-bytes", "$bytes (param i64 i32)"),
    ("filesystem/preopens", "get-directories", "$preopens (param i32)"),
    ("sockets/tcp-create-socket", "create-tcp-socket", "$socket (param i32 i32)"),
    ("keyvalue/store", "open", "$open"),
];

/// A guest that imports the functions that `code` calls. `$same` traps unless its arguments are equal.
fn world(code: &str) -> World {
    let mut guest = Guest::running(code).with_fields(
        r#"(data (i32.const 256) "{}h\c3\a9llo")
           (func $same (param i32 i32) (if (i32.ne (local.get 0) (local.get 1)) (then unreachable)))"#,
    );
    for (interface, function, core) in FUNCTIONS {
        if code.contains(core.split(' ').next().unwrap()) {
            guest.imports += &format!(r#"(import "wasi:{interface}@0.2.3" "{function}" (func {core}))"#);
            let import = format!("import wasi:{interface}@0.2.3;");
            guest.world = guest.world.replace(&import, "") + &import;
        }
    }
    guest.packages = WASI;
    World::new().with_guest(&guest.build(), "")
}

#[test]
fn there_is_no_environment_argument_or_directory() {
    let is_empty = |list| {
        format!(
            "(i32.store (i32.const 68) (i32.const 9)) (call {list} (i32.const 64)) (call $same (i32.load (i32.const 68)) (i32.const 0))"
        )
    };
    world(&["$environment", "$arguments", "$preopens"].map(is_empty).concat()).bash("ls").is_silent();
}

#[test]
fn input_is_closed_and_a_socket_is_denied() {
    let second_error = "(call $same (i32.load8_u (i32.const 64)) (i32.const 1)) (call $same (i32.load8_u (i32.const 68)) (i32.const 1))";
    for call in [
        "(call $read (call $stdin) (i64.const 9) (i32.const 64))",
        "(call $socket (i32.const 0) (i32.const 64))",
    ] {
        world(&format!("{call} {second_error}")).bash("ls").is_silent();
    }
}

#[test]
fn the_clock_stands_still_and_nothing_sleeps() {
    let code = "(local $before i64) (local.set $before (call $now))
        (i32.store (i32.const 96) (call $timer (i64.const 9000000000000)))
        (call $block (i32.load (i32.const 96)))
        (call $poll (i32.const 96) (i32.const 1) (i32.const 64)) (call $same (i32.load (i32.const 68)) (i32.const 1))
        (call $same (i64.eq (local.get $before) (call $now)) (i32.const 1))
        (call $same (i64.eqz (call $now)) (i32.const 0))";
    world(code).bash("ls").is_silent();
}

#[test]
fn randomness_is_the_same_on_each_call() {
    let draw = |address| {
        format!(
            "(i64.store (i32.const {address}) (i64.or (i64.and (call $random) (i64.const 0x1f1f1f1f1f1f1f1f)) (i64.const 0x4040404040404040)))"
        )
    };
    let world = world(&format!(
        "{} {} (call $write (call $stdout) (i32.const 96) (i32.const 16) (i32.const 64))",
        draw(96),
        draw(104)
    ));
    let [first, second] = [(); 2].map(|()| world.checked(&["ls"])["printed"].as_str().unwrap().to_owned());
    assert!(first == second && first[..8] != first[8..], "{first} {second}");
}

#[test]
fn what_it_prints_reaches_only_check() {
    let write = |start, length| {
        format!("(call $write (call $stdout) (i32.const {start}) (i32.const {length}) (i32.const 64))")
    };
    let world = world(&(write(256, 4) + &write(260, 4)));
    world.bash("ls").is_silent();
    assert_eq!(world.checked(&["ls"])["printed"], "{}héllo");
}

#[test]
fn its_limits_hold() {
    let endless = "(loop (call $write (call $stdout) (i32.const 0) (i32.const 4096) (i32.const 64)) br 0)";
    world(endless).bash("ls").blocks("too much output");
    world("(loop (drop (call $stdin)) br 0)").bash("ls").blocks("too many handles");
    world("(call $bytes (i64.const -1) (i32.const 64))").bash("ls").blocks("trapped");
}

#[test]
fn exit_traps_and_other_packages_do_not_load() {
    world("(call $exit (i32.const 0))").bash("ls").blocks("`exit` of wasi:cli/exit");
    world("(call $open)").bash("ls").blocks("will not load").blocks("wasi:keyvalue/store");
}
