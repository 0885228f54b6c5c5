//! Every way that a socket ends.

use swarmtrack_live::{EncodeError, EndReason};
use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseReason {
    Finished,
    Stopping,
    Failed,
    Deleted,
    /// A client with `lossless=true` would have missed a frame or an event.
    TooSlow,
    /// The client has answered no ping for too long.
    Silent,
    /// The client has stopped reading, so it cannot be sent a Close.
    Stalled,
    MessageTooLarge,
    FeatureTooLarge,
    NotUtf8,
    BrokenProtocol,
    ClientClosed,
    ClientVanished,
}

impl CloseReason {
    /// Its label in logs and metrics, and the close code and text that the client is sent, if any.
    fn details(self) -> (&'static str, Option<(u16, &'static str)>) {
        match self {
            Self::Finished => ("finished", Some((1000, "the mission is over"))),
            Self::Stopping => ("stopping", Some((1001, "the server is stopping"))),
            Self::Failed => ("failed", Some((1011, "the simulation failed: see the server's log"))),
            Self::Deleted => ("deleted", Some((4000, "the simulation was deleted"))),
            Self::TooSlow => {
                ("too_slow", Some((4008, "too slow: the next frame is no longer kept")))
            }
            Self::Silent => ("silent", Some((4008, "too slow: no ping was answered"))),
            Self::Stalled => ("stalled", None),
            Self::MessageTooLarge => (
                "too_large",
                Some((
                    1009,
                    "the message is larger than this server's limit: raise limits.message_bytes",
                )),
            ),
            Self::FeatureTooLarge => {
                ("too_large", Some((1009, "one drone does not fit in a message: raise max_bytes")))
            }
            Self::NotUtf8 => ("malformed", Some((1007, "a text message was not UTF-8"))),
            Self::BrokenProtocol => ("malformed", Some((1002, "a frame broke RFC 6455"))),
            Self::ClientClosed => ("client_closed", None),
            Self::ClientVanished => ("client_vanished", None),
        }
    }

    pub fn label(self) -> &'static str {
        self.details().0
    }

    pub fn close_frame(self) -> Option<CloseFrame> {
        let (code, reason) = self.details().1?;
        Some(CloseFrame { code: code.into(), reason: reason.into() })
    }
}

impl From<EndReason> for CloseReason {
    fn from(end: EndReason) -> Self {
        match end {
            EndReason::Finished => Self::Finished,
            EndReason::Failed => Self::Failed,
            EndReason::Deleted => Self::Deleted,
        }
    }
}

impl From<Error> for CloseReason {
    fn from(error: Error) -> Self {
        match error {
            Error::Capacity(_) => Self::MessageTooLarge,
            Error::Utf8(_) => Self::NotUtf8,
            Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Self::ClientVanished,
            Error::Protocol(ProtocolError::SendAfterClosing) | Error::ConnectionClosed => {
                Self::ClientClosed
            }
            Error::Protocol(_) => Self::BrokenProtocol,
            Error::Io(error) if error.kind() == std::io::ErrorKind::TimedOut => Self::Stalled,
            _ => Self::ClientVanished,
        }
    }
}

impl From<&EncodeError> for CloseReason {
    fn from(error: &EncodeError) -> Self {
        match error {
            EncodeError::TooLarge { .. } => Self::FeatureTooLarge,
            EncodeError::Failed(_) => Self::Failed,
        }
    }
}
