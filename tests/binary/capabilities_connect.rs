//! The `connect` grant reaches the loopback port that the policy names, within its limits.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::symlink;

use crate::support::{World, write};

/// The port of a server that reads two bytes from each client, and then does `reply`.
fn server(reply: fn(&mut TcpStream, [u8; 2]) -> std::io::Result<()>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut heard = [0; 2];
            let _ = client.read_exact(&mut heard).and_then(|()| reply(&mut client, heard));
        }
    });
    port
}

fn shouting_server() -> u16 {
    server(|client, heard| client.write_all(&heard.to_ascii_uppercase()))
}

fn world(port: u16, options: &str) -> World {
    World::new().with_probe(&format!("grant.connect.it = {{ port = {port}, {options} }}"))
}

#[test]
fn only_a_granted_name_connects() {
    let port = shouting_server();
    let world = world(port, "");
    world.answers("talk it hi", "ok \"HI\"").answers("names", "ok it");
    world.answers("talk other hi", "refused").answers(&format!("talk 127.0.0.1:{port} hi"), "refused");
    world.answers("repeat 16 talk it hi", "ok").answers("repeat 17 talk it hi", "limit");
}

#[test]
fn a_port_file_needs_trust_and_holds_only_a_port() {
    let port = shouting_server();
    let world = World::new().with_probe("grant.connect.it.port-file = \".port\"");
    let file = world.project.join(".port");
    write(&file, format!("\u{feff}{port}\r\n"));
    world.answers("talk it hi", "untrusted");
    let world = world.trusted();
    world.answers("talk it hi", "ok \"HI\"");
    for text in [format!("127.0.0.1:{port}"), "70000".to_owned(), String::new()] {
        write(&file, text);
        world.answers("talk it hi", "unavailable: the port file `.port` does not hold");
    }
    std::fs::remove_file(&file).unwrap();
    world.answers("talk it hi", "unavailable: the port file `.port` does not exist");
    write(&world.home.join("port"), port.to_string());
    symlink(world.home.join("port"), file).unwrap();
    world.answers("talk it hi", "refused");
}

#[test]
fn nothing_listening_is_no_refusal() {
    // A client's own port stays ours, and nothing listens on it.
    let client = TcpStream::connect(("127.0.0.1", shouting_server())).unwrap();
    world(client.local_addr().unwrap().port(), "").answers("talk it hi", "unavailable");
}

#[test]
fn a_silent_or_endless_server_is_cut_off() {
    let silent = server(|client, _| client.read_exact(&mut [0]));
    world(silent, "timeout = \"200ms\"").answers("talk it hi", "timed-out");
    let endless = server(|client, _| std::io::copy(&mut std::io::repeat(b'x'), client).map(drop));
    world(endless, "").answers("talk it hi", "limit");
    world(shouting_server(), "max-bytes = 1").answers("talk it hi", "limit");
}
