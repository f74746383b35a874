//! Accepts connections, and bounds how many there are and how long a silent one may stay.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

const MOST_CONNECTIONS: usize = 256;
/// For a handshake, a first request's head, any request's body, and a client that stops reading.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// Between requests. Longer than clients keep a connection, so that it is they who close it.
const IDLE: Duration = Duration::from_secs(120);
const LONGEST_HEAD: usize = 64 << 10;

pub async fn listen(
    socket: std::net::TcpListener,
    acceptor: Option<TlsAcceptor>,
    router: Router,
) -> Result<()> {
    socket.set_nonblocking(true)?;
    let (socket, room) =
        (tokio::net::TcpListener::from_std(socket)?, Arc::new(Semaphore::new(MOST_CONNECTIONS)));
    loop {
        // Further clients wait in the system's queue.
        let place = room.clone().acquire_owned().await?;
        let Ok((stream, peer)) = socket.accept().await else {
            // As when file descriptors run out.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        // It only saves time.
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(PATIENCE));
        let (stream, acceptor, router) = (Box::pin(stream), acceptor.clone(), router.clone());
        tokio::spawn(async move {
            match acceptor {
                None => converse(stream, peer, router).await,
                Some(acceptor) => {
                    if let Ok(Ok(stream)) = timeout(PATIENCE, acceptor.accept(stream)).await {
                        converse(stream, peer, router).await;
                    }
                }
            }
            drop(place);
        });
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    peer: SocketAddr,
    router: Router,
) {
    let (router, has_spoken) = (TowerToHyperService::new(router), AtomicBool::new(false));
    let service = service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
        has_spoken.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(LONGEST_HEAD);
    let silence = async {
        sleep(PATIENCE).await;
        !has_spoken.load(Ordering::Relaxed)
    };
    tokio::select! {
        _ = builder.serve_connection(TokioIo::new(stream), service) => {}
        true = silence => {}
    }
}
