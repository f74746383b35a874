//! One JSON-RPC message to a line, on stdin and stdout.
//!
//! rmcp's own transport stays silent on bad JSON, and does not wait for a slow call when the input ends.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::sync::mpsc::{Receiver, Sender, channel};

use super::LONGEST_REQUEST;
use super::message::{Incoming, check, error, parse, with_defaults};

pub struct Stdio {
    incoming: Receiver<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
}

impl Stdio {
    pub fn open() -> Self {
        let (sender, incoming) = channel(16);
        std::thread::spawn(move || read_messages(&sender));
        Self { incoming, unanswered: HashSet::new() }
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
            _ => {}
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_messages(sender: &Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    loop {
        line.clear();
        if input.by_ref().take(LONGEST_REQUEST + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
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
