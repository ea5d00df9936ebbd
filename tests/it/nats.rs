//! Tournaments through a real `nats-server`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::service::{Service, wait_until};
use crate::tournaments::{file, play, recorded};
use crate::{Scratch, anygame, assert_fails};

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn nats_server(scratch: &Scratch, port: u16, more: &[&str]) -> Service {
    let mut command = Command::new("nats-server");
    command
        .args(["-js", "-a", "127.0.0.1", "-p", &port.to_string(), "-sd", &scratch.path("nats")])
        .args(more)
        .stderr(Stdio::null());
    let server = Service::spawn(&mut command);
    wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
    server
}

#[test]
#[ignore = "needs nats-server"]
fn killing_a_worker_the_coordinator_and_the_server_loses_and_doubles_nothing() {
    let (scratch, port) = (Scratch::new(), free_port());
    let (url, data) = (format!("nats://127.0.0.1:{port}"), scratch.path("data"));
    let file = file(
        &scratch,
        &["connectfour"],
        &["uct:playouts=50", "uct:playouts=100", "uct:playouts=200"],
        "rounds = 60",
    );
    let worker = || Service::of(&["worker", "--nats", &url, "--cores", "1"]);
    let coordinator =
        || Service::spawn(anygame().args(["tournament", &file, "--data", &data, "--nats", &url, "--json"]));
    let wait_for_more = || {
        let before = recorded(&data);
        wait_until(|| recorded(&data) >= before + 15);
    };

    let server = nats_server(&scratch, port, &[]);
    let (first_worker, first_coordinator) = (worker(), coordinator());
    wait_for_more();
    drop(first_worker);
    let _worker = worker();
    wait_for_more();
    drop(first_coordinator);
    let mut coordinator = coordinator();
    wait_for_more();
    drop(server);
    assert!(recorded(&data) < 360);
    let _server = nats_server(&scratch, port, &[]);
    wait_until(|| coordinator.child.try_wait().unwrap().is_some());

    let report: Value = serde_json::from_reader(coordinator.child.stdout.take().unwrap()).unwrap();
    assert_eq!((recorded(&data), &report["matches"], &report["failed"]), (360, &json!(360), &json!(0)));
    assert_eq!(report["standings"], play(&scratch, &file, "local", &[])["standings"]);
}

#[test]
#[ignore = "needs nats-server"]
fn outside_players_wait_for_a_worker_that_allows_them_and_has_node() {
    let (scratch, port) = (Scratch::new(), free_port());
    let (url, data, _server) =
        (format!("nats://127.0.0.1:{port}"), scratch.path("data"), nats_server(&scratch, port, &[]));
    scratch.file("player.html", "<script>var player = 'a'</script>");
    let file = file(&scratch, &["tictactoe"], &["random", "uct:playouts=1", "js:player.html"], "");
    let _wary = Service::of(&["worker", "--nats", &url]);
    let _coordinator =
        Service::spawn(anygame().args(["tournament", &file, "--data", &data, "--nats", &url, "--json"]));
    wait_until(|| recorded(&data) == 2);
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(recorded(&data), 2);

    let without_node =
        anygame().args(["worker", "--nats", &url, "--allow-js"]).env("PATH", "").output().unwrap();
    assert!(
        !without_node.status.success()
            && String::from_utf8_lossy(&without_node.stderr).contains("needs Node")
    );
    let _able = Service::of(&["worker", "--nats", &url, "--allow-js"]);
    wait_until(|| recorded(&data) == 6);
}

#[test]
#[ignore = "needs nats-server"]
fn a_job_that_keeps_failing_is_recorded_with_its_reason() {
    let (scratch, port) = (Scratch::new(), free_port());
    let _server = nats_server(&scratch, port, &["-c", &scratch.file("nats.conf", "max_payload: 4000")]);
    let url = format!("nats://127.0.0.1:{port}");
    let _worker = Service::of(&["worker", "--nats", &url]);
    let endless = scratch.file("endless.hrf", "role(p) init(control(p)) legal(wait)");
    let file = file(&scratch, &[&endless], &["random"], "");
    let ran = crate::run(&["tournament", &file, "--data", &scratch.path("data"), "--nats", &url]);
    assert!(
        ran.out.contains("1 failed") && ran.err.contains("larger than the NATS server allows"),
        "{}",
        ran.err
    );
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn a_password_and_tls_are_used_and_the_password_is_never_shown() {
    let (scratch, port) = (Scratch::new(), free_port());
    let (certificate, key) = (scratch.path("certificate.pem"), scratch.path("key.pem"));
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert!(
        Command::new("openssl")
            .args(request.split(' '))
            .args(["-out", &certificate, "-keyout", &key])
            .output()
            .unwrap()
            .status
            .success()
    );
    let _server = nats_server(
        &scratch,
        port,
        &["--tls", "--tlscert", &certificate, "--tlskey", &key, "--user", "ann", "--pass", "a@b"],
    );
    let url = |password| format!("tls://ann:{password}@127.0.0.1:{port}");
    assert_fails(&["worker", "--nats", &url("a%40b")], 1, "cannot connect");
    let refused = crate::run(&["worker", "--nats", &url("mistaken"), "--nats-ca", &certificate]);
    assert!(refused.status == 1 && !refused.err.contains("mistaken"), "{}", refused.err);

    let access = ["--nats", &url("a%40b"), "--nats-ca", &certificate];
    let _worker = Service::of(&[&["worker"][..], &access].concat());
    assert_eq!(
        play(&scratch, &file(&scratch, &["tictactoe"], &["random", "uct:playouts=1"], ""), "data", &access)["matches"],
        2
    );
}

/// Passes connections on to `port`, at about a megabyte a second in that direction.
fn slow_link(port: u16) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let mut replies = server.try_clone().unwrap();
            let mut receiver = client.try_clone().unwrap();
            std::thread::spawn(move || std::io::copy(&mut replies, &mut receiver));
            std::thread::spawn(move || {
                let mut chunk = [0; 10_000];
                while let Ok(length @ 1..) = client.read(&mut chunk)
                    && server.write_all(&chunk[..length]).is_ok()
                {
                    std::thread::sleep(std::time::Duration::from_micros(length as u64));
                }
            });
        }
    });
    own_port
}

#[test]
#[ignore = "needs nats-server"]
fn large_jobs_get_through_a_slow_link() {
    let (scratch, port) = (Scratch::new(), free_port());
    let _server = nats_server(&scratch, port, &[]);
    let _worker = Service::of(&["worker", "--nats", &format!("nats://127.0.0.1:{port}")]);
    // A comment that does not compress.
    let noise: String =
        (0..7000_u64).map(|number| format!("{:x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    let game =
        scratch.file("big.hrf", format!("{}% {noise}", include_str!("../../games/tictactoe/rules.hrf")));
    let file = file(&scratch, &[&game], &["random", "random:"], "rounds = 128");
    let url = format!("nats://127.0.0.1:{}", slow_link(port));
    let _coordinator = Service::spawn(anygame().args([
        "tournament",
        &file,
        "--data",
        &scratch.path("data"),
        "--nats",
        &url,
    ]));
    wait_until(|| recorded(&scratch.path("data")) == 256);
}
