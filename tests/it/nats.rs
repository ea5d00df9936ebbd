//! Tournaments through a real `nats-server`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::service::{Service, wait_until};
use crate::tournaments::{file, play, recorded};
use crate::{Scratch, anygame, assert_fails};

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn nats_server(scratch: &Scratch, port: u16, more: &[&str]) -> Service {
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
    let without_python = anygame()
        .args(["worker", "--nats", &url, "--allow-python"])
        .env("ANYGAME_PYTHON", "none")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&without_python.stderr).contains("needs a Python"));
    let _able = Service::of(&["worker", "--nats", &url, "--allow-js"]);
    wait_until(|| recorded(&data) == 6);
}

#[test]
#[ignore = "needs nats-server"]
fn a_job_that_keeps_failing_is_recorded_with_its_reason_and_can_be_retried() {
    let (scratch, port) = (Scratch::new(), free_port());
    let _server = nats_server(&scratch, port, &["-c", &scratch.file("nats.conf", "max_payload: 4000")]);
    let url = format!("nats://127.0.0.1:{port}");
    let _worker = Service::of(&["worker", "--nats", &url]);
    let endless = scratch.file("endless.hrf", "role(p) init(control(p)) legal(wait)");
    let file = file(&scratch, &[&endless], &["random"], "");
    let command = ["tournament", &file, "--data", &scratch.path("data")];
    let ran = crate::run(&[&command[..], &["--nats", &url]].concat());
    assert!(
        ran.out.contains("1 failed") && ran.err.contains("larger than the NATS server allows"),
        "{}",
        ran.err
    );
    assert!(ran.status == 1 && crate::run(&command).err.contains("--retry-failed"));

    let server = Service::of(&["serve", "--port", "0", "--data", &scratch.path("data")]);
    let counts = |report: Value| [report["matches"].clone(), report["failed"].clone()];
    assert_eq!(counts(server.api("GET /api/tournaments/1", &Value::Null)), [1, 1]);
    assert_eq!(counts(play(&scratch, &file, "data", &["--retry-failed"])), [1, 0]);
    assert_eq!(counts(server.api("GET /api/tournaments/1", &Value::Null)), [1, 0]);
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

/// Passes connections on to `port`, at about a megabyte a second in that direction, and counts those bytes.
fn slow_link(port: u16, sent: &'static AtomicUsize) -> u16 {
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
                    sent.fetch_add(length, Ordering::Relaxed);
                    std::thread::sleep(std::time::Duration::from_micros(length as u64));
                }
            });
        }
    });
    own_port
}

#[test]
#[ignore = "needs nats-server"]
fn large_rules_cross_a_slow_link_once() {
    static SENT: AtomicUsize = AtomicUsize::new(0);
    let (scratch, port) = (Scratch::new(), free_port());
    let _server = nats_server(&scratch, port, &[]);
    let _worker = Service::of(&["worker", "--nats", &format!("nats://127.0.0.1:{port}")]);
    // A comment that does not compress.
    let noise: String =
        (0..7000_u64).map(|number| format!("{:x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    let game =
        scratch.file("big.hrf", format!("{}% {noise}", include_str!("../../games/tictactoe/rules.hrf")));
    let file = file(&scratch, &[&game], &["random", "random:"], "rounds = 128");
    let url = format!("nats://127.0.0.1:{}", slow_link(port, &SENT));
    let _coordinator = Service::spawn(anygame().args([
        "tournament",
        &file,
        "--data",
        &scratch.path("data"),
        "--nats",
        &url,
    ]));
    wait_until(|| recorded(&scratch.path("data")) == 256);
    assert!(SENT.load(Ordering::Relaxed) < 5 * noise.len(), "{SENT:?}");
}

/// A client that speaks the NATS protocol itself.
struct Client(BufReader<TcpStream>);

impl Client {
    fn new(port: u16) -> Self {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.write_all(b"CONNECT {\"verbose\":false}\r\nSUB replies 1\r\n").unwrap();
        Self(BufReader::new(stream))
    }

    fn request(&mut self, subject: &str, body: Value) -> Vec<u8> {
        let body = body.to_string();
        write!(self.0.get_mut(), "PUB $JS.API.{subject} replies {}\r\n{body}\r\n", body.len()).unwrap();
        let head = (&mut self.0).lines().map(Result::unwrap).find(|line| line.starts_with("MSG")).unwrap();
        let mut payload = vec![0; head.rsplit(' ').next().unwrap().parse().unwrap()];
        self.0.read_exact(&mut payload).unwrap();
        payload
    }

    fn queued_jobs(&mut self) -> u64 {
        let info: Value =
            serde_json::from_slice(&self.request("STREAM.INFO.ANYGAME_MATCHES", json!({}))).unwrap();
        info["state"]["messages"].as_u64().unwrap_or(0)
    }
}

/// A NATS server for several tournaments.
struct Cluster {
    scratch: Scratch,
    url: String,
    client: Client,
    _server: Service,
}

impl Cluster {
    fn new() -> Self {
        let (scratch, port) = (Scratch::new(), free_port());
        let _server = nats_server(&scratch, port, &[]);
        Self { scratch, url: format!("nats://127.0.0.1:{port}"), client: Client::new(port), _server }
    }

    /// Of tic-tac-toe, with a data folder of the same name.
    fn tournament(&self, name: &str, players: &[&str], rounds: usize) -> Command {
        let text = format!(
            "name = 'Cup'\ngames = ['tictactoe']\nplay_clock = 3\nplayers = {players:?}\nrounds = {rounds}"
        );
        let mut command = anygame();
        command.args(["tournament", &self.scratch.file(&format!("{name}.toml"), text)]);
        command.args(["--data", &self.scratch.path(name), "--nats", &self.url]).stderr(Stdio::piped());
        command
    }

    fn wait_for_jobs(&mut self, count: u64) {
        wait_until(|| self.client.queued_jobs() == count);
    }
}

const QUICK: [&str; 2] = ["random", "uct:playouts=1"];

#[test]
#[ignore = "needs nats-server"]
fn ctrl_c_and_cancel_withdraw_a_tournaments_jobs_and_no_others() {
    let mut cluster = Cluster::new();
    let killed = Service::spawn(&mut cluster.tournament("killed", &QUICK, 5));
    let mut interrupted = Service::spawn(&mut cluster.tournament("interrupted", &QUICK, 150));
    cluster.wait_for_jobs(310);
    drop(killed);
    assert!(
        Command::new("kill")
            .arg("-INT")
            .args([0; 2].map(|_| interrupted.child.id().to_string()))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!((interrupted.child.wait().unwrap().code(), cluster.client.queued_jobs()), (Some(130), 10));

    let cancelled = cluster.tournament("killed", &QUICK, 5).arg("--cancel").output().unwrap();
    assert_eq!((&*cancelled.stdout, cluster.client.queued_jobs()), (&b"10 jobs withdrawn\n"[..], 0));
    let _worker = Service::of(&["worker", "--nats", &cluster.url]);
    assert!(cluster.tournament("interrupted", &QUICK, 150).output().unwrap().status.success());
    assert_eq!(recorded(&cluster.scratch.path("interrupted")), 300);
}

#[test]
#[ignore = "needs nats-server"]
fn lost_jobs_are_sent_again_while_another_tournament_waits() {
    let mut cluster = Cluster::new();
    let _waiting = Service::spawn(&mut cluster.tournament("waiting", &["random", "http://127.0.0.1:1"], 1));
    let mut unlucky = Service::spawn(&mut cluster.tournament("unlucky", &QUICK, 2));
    cluster.wait_for_jobs(5);
    cluster.client.request("STREAM.PURGE.ANYGAME_MATCHES", json!({ "filter": "anygame.matches.builtin.>" }));
    cluster.client.request("STREAM.PURGE.ANYGAME_TEXTS", json!({}));
    let _worker = Service::of(&["worker", "--nats", &cluster.url]);
    wait_until(|| unlucky.child.try_wait().unwrap().is_some());
    assert_eq!((recorded(&cluster.scratch.path("unlucky")), cluster.client.queued_jobs()), (4, 1));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_of_the_first_release_is_told_to_upgrade() {
    let mut cluster = Cluster::new();
    let mut coordinator = Service::spawn(&mut cluster.tournament("cup", &QUICK, 1));
    cluster.wait_for_jobs(2);
    // As such a worker does.
    let config = json!({ "durable_name": "builtin", "filter_subject": "anygame.jobs.builtin", "ack_policy": "explicit" });
    cluster.client.request(
        "CONSUMER.DURABLE.CREATE.ANYGAME_JOBS.builtin",
        json!({ "stream_name": "ANYGAME_JOBS", "config": config }),
    );
    let message = cluster.client.request("CONSUMER.MSG.NEXT.ANYGAME_JOBS.builtin", json!({ "batch": 1 }));
    let order: Value =
        serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec(&message[1..]).unwrap()).unwrap();
    assert!(
        message[0] == 1
            && order["job"]["players"][0]["BuiltIn"].as_str().unwrap().contains("upgrade anygame")
    );
    let warning = BufReader::new(coordinator.child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(warning.contains("a worker of the first release"), "{warning}");
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_gets_a_trained_model_in_pieces_and_plays_the_same_matches() {
    let (scratch, port) = (Scratch::new(), free_port());
    let _server = nats_server(&scratch, port, &["-c", &scratch.file("nats.conf", "max_payload: 20000")]);
    let url = format!("nats://127.0.0.1:{port}");
    let _worker = Service::of(&["worker", "--nats", &url, "--data", &scratch.path("worker")]);
    let trained = crate::json(&[
        "train",
        "tictactoe",
        "--seconds",
        "3",
        "--cores",
        "1",
        "--data",
        &scratch.path("data"),
    ]);
    let (name, path) = (trained["model"].as_str().unwrap(), trained["path"].as_str().unwrap());
    let players = [&format!("best:playouts=3,model={path}"), "random"];
    let file = file(&scratch, &["tictactoe"], &players, "rounds = 10");
    let remote = play(&scratch, &file, "data", &["--nats", &url]);
    assert_eq!(
        (&remote["failed"], &remote["standings"]),
        (&0.into(), &play(&scratch, &file, "local", &[])["standings"])
    );
    let bytes = std::fs::read(scratch.path(&format!("worker/models/named/{name}.model"))).unwrap();
    assert!(bytes.len() > 20_000 && bytes == std::fs::read(path).unwrap());
}
