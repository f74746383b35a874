//! One JSON-RPC message to a line, on stdin and stdout.
//!
//! rmcp's own transport stays silent on bad JSON, and does not answer a script that has sent its
//! requests and closed the pipe.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::sync::mpsc::{Receiver, Sender, channel};

use super::message::{Incoming, check, error, parse, with_defaults};
use super::{LAST_MOMENT, LONGEST_REQUEST};
use crate::base::cancel;

/// A script's input ends with its last request. A client that ends it later than this is leaving.
const PAUSE: Duration = Duration::from_millis(50);
/// How long the calls of a client that is leaving may still take. Clients allow about 2 s.
const GRACE: Duration = Duration::from_secs(1);

pub struct Stdio {
    incoming: Receiver<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
    /// Is told when the input has ended and nothing is left to answer.
    all_answered: Arc<Notify>,
}

impl Stdio {
    pub fn open(all_answered: Arc<Notify>) -> Self {
        let (sender, incoming) = channel(16);
        std::thread::spawn(move || {
            let has_left = read_messages(sender).map_or(true, |pause| pause > PAUSE);
            cancel::note_end_of_input();
            if has_left {
                std::thread::sleep(GRACE);
                leave();
            }
        });
        Self { incoming, unanswered: HashSet::new(), all_answered }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(response) => _ = self.unanswered.remove(&response.id),
            JsonRpcMessage::Error(error) => {
                self.unanswered.retain(|id| Some(id) != error.id.as_ref())
            }
            _ => {}
        }
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.incoming.recv().await;
        match &message {
            // A subscription has no answer to wait for.
            Some(JsonRpcMessage::Request(request))
                if !matches!(request.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                _ = self.unanswered.insert(request.id.clone())
            }
            Some(JsonRpcMessage::Notification(notification)) => {
                if let ClientNotification::CancelledNotification(cancelled) =
                    &notification.notification
                {
                    self.unanswered.retain(|id| Some(id) != cancelled.params.request_id.as_ref());
                }
            }
            // The service drops this future to send each answer, and then asks again.
            None if !self.unanswered.is_empty() => std::future::pending().await,
            None => self.all_answered.notify_one(),
            _ => {}
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Ends the process from any thread, since the main one may be stuck writing to a pipe that nobody reads.
pub fn leave() {
    cancel::all();
    std::thread::sleep(LAST_MOMENT);
    std::process::exit(0);
}

/// Returns how long the input was silent before it ended.
fn read_messages(sender: Sender<ClientJsonRpcMessage>) -> io::Result<Duration> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    loop {
        line.clear();
        let start = Instant::now();
        if input.by_ref().take(LONGEST_REQUEST + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(start.elapsed());
        } else if line.len() as u64 > LONGEST_REQUEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            write_line(&error(
                &Value::Null,
                ErrorCode::INVALID_REQUEST,
                "the request is larger than the limit of 4 MiB",
            ))?;
        } else if !line.trim_ascii().is_empty() {
            match parse(&line).map_or_else(Incoming::Refused, |value| check(&with_defaults(value)))
            {
                Incoming::Message(message) => {
                    sender.blocking_send(*message).map_err(|_| io::ErrorKind::BrokenPipe)?
                }
                Incoming::Ignored => {}
                Incoming::Refused(reply) => write_line(&reply)?,
            }
        }
    }
}

fn write_line(message: &impl serde::Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut output = io::stdout().lock();
    output.write_all(&line)?;
    output.flush()
}
