//! Messages that hold any command number. The `mavlink` crate reads and writes only the numbers that
//! it knows, but an unknown command needs an answer too.

use mavlink::dialects::common::{
    COMMAND_ACK_DATA, COMMAND_INT_DATA, COMMAND_LONG_DATA, MISSION_ITEM_DATA,
    MISSION_ITEM_INT_DATA, MavCmd,
};
use mavlink::error::ParserError;
use mavlink::{MavlinkVersion, MessageData};

/// The number takes the place of the message's own field `command`.
#[derive(Clone, Debug)]
pub struct WithCommand<D>(pub u16, pub D);

pub trait HasCommand: MessageData {
    /// Where in the payload the number is.
    const OFFSET: usize;
}

macro_rules! offsets {
    ($($message:ty: $offset:literal),*) => {
        $(impl HasCommand for $message { const OFFSET: usize = $offset; })*
    };
}

offsets!(
    COMMAND_ACK_DATA: 0, COMMAND_LONG_DATA: 28, COMMAND_INT_DATA: 28,
    MISSION_ITEM_DATA: 30, MISSION_ITEM_INT_DATA: 30
);

impl<D: HasCommand> MessageData for WithCommand<D> {
    type Message = D::Message;
    const ID: u32 = D::ID;
    const NAME: &str = D::NAME;
    const EXTRA_CRC: u8 = D::EXTRA_CRC;
    const ENCODED_LEN: usize = D::ENCODED_LEN;

    fn ser(&self, version: MavlinkVersion, payload: &mut [u8]) -> usize {
        let length = self.1.ser(version, payload);
        payload[D::OFFSET..][..2].copy_from_slice(&self.0.to_le_bytes());
        length.max(D::OFFSET + 2)
    }

    fn deser(version: MavlinkVersion, payload: &[u8]) -> Result<Self, ParserError> {
        // MAVLink 2 cuts the zeros off a payload's end.
        let mut whole = payload.to_vec();
        whole.resize(D::ENCODED_LEN, 0);
        let number = u16::from_le_bytes([whole[D::OFFSET], whole[D::OFFSET + 1]]);
        let known = MavCmd::MAV_CMD_NAV_WAYPOINT as u16;
        whole[D::OFFSET..][..2].copy_from_slice(&known.to_le_bytes());
        Ok(Self(number, D::deser(version, &whole)?))
    }
}
