//! `anygame serve`

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use serde_json::json;

use super::{Outcome, Report};
use crate::server::Server;

#[derive(clap::Args)]
pub struct Args {
    /// 0 picks a free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// A folder whose games/ holds more game folders, and whose library/ holds images
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

pub fn run(args: &Args, as_json: bool) -> Outcome<()> {
    let resolved = (&*args.host, args.port).to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    let address: SocketAddr =
        resolved.ok_or_else(|| format!("`{}` is not an address of this machine", args.host))?;
    let server = Server::bind(address, args.data.as_deref())?;
    let url = format!("http://{}/", server.address());
    Report { text: format!("anygame is at {url} (Ctrl-C stops it)"), json: json!({ "url": url }) }
        .print(as_json)?;
    Ok(server.run()?)
}

pub fn listen(host: &str, port: u16) -> Outcome<(std::net::TcpListener, SocketAddr)> {
    let bound =
        std::net::TcpListener::bind((host, port)).and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = bound
        .map_err(|error| format!("cannot listen on {host}:{port}: {error}; try another --host or --port"))?;
    Ok((listener, address))
}
