//! Reads a datagram into what it asks of a vehicle.

use mavlink::dialects::common::*;
use mavlink::error::ParserError;
use mavlink::{MavlinkReader, MavlinkVersion, MessageData};

use crate::with_command::WithCommand;

/// The system and the component that sent a message, and get its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Station {
    pub system: u8,
    pub component: u8,
}

/// A message that needs something done.
#[derive(Clone, Debug)]
pub struct Addressed {
    pub from: Station,
    /// 0 means all.
    pub system: u8,
    /// 0 means all.
    pub component: u8,
    pub request: Request,
}

#[derive(Clone, Debug)]
pub enum Request {
    Command(Command),
    /// The old form of a command, which has no ACK.
    SetMode(u32),
    ListParameters,
    ReadParameter {
        name: String,
        index: i16,
    },
    SetParameter {
        name: String,
        value: f32,
    },
    Transfer(MavMissionType, Transfer),
    SetCurrentItem(u16),
    File(Box<[u8; 251]>),
    /// Sticks or setpoints, in the message of this name.
    Steering(&'static str),
}

/// A step in the upload or the download of a mission.
#[derive(Clone, Debug)]
pub enum Transfer {
    BeginUpload { count: u16 },
    Item(MissionItem),
    Cancel,
    BeginDownload,
    RequestItem { seq: u16 },
    Clear,
}

pub type MissionItem = WithCommand<MISSION_ITEM_INT_DATA>;

/// A COMMAND_LONG or a COMMAND_INT.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub number: u16,
    /// A COMMAND_LONG has none.
    pub frame: Option<MavFrame>,
    /// The last three are often latitude, longitude and height. One that is not set is NaN or 0.
    pub parameters: [f64; 7],
}

impl Command {
    pub fn of_item(WithCommand(number, item): &MissionItem) -> Self {
        let first = [item.param1, item.param2, item.param3, item.param4];
        Self::of_integers(*number, item.frame, first, (item.x, item.y, item.z))
    }

    fn of_integers(
        number: u16,
        frame: MavFrame,
        first: [f32; 4],
        (x, y, z): (i32, i32, f32),
    ) -> Self {
        let degrees = |e7: i32| if e7 == i32::MAX { f64::NAN } else { f64::from(e7) / 1e7 };
        let [a, b, c, d] = first.map(decimal);
        Self {
            number,
            frame: Some(frame),
            parameters: [a, b, c, d, degrees(x), degrees(y), decimal(z)],
        }
    }

    /// Unlike `==`, it takes one NaN for another.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.number, it.frame, it.parameters.map(f64::to_bits));
        key(self) == key(other)
    }
}

/// The number that a person typed, so that a mission records 7.3 and not 7.300000190734863.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

/// The requests in a datagram, or `None` if it is malformed. Other messages, such as a station's own
/// heartbeat, need nothing done.
pub fn read(datagram: &[u8]) -> Option<Vec<Addressed>> {
    let mut reader = MavlinkReader::with_capacity(datagram.len(), datagram);
    let mut requests = None;
    while let Ok(raw) = reader.read_any_raw_message::<MavMessage>() {
        let Ok(request) = parse(raw.message_id(), raw.payload()) else { continue };
        let from = Station {
            system: raw.system_id().try_into().unwrap_or(0),
            component: raw.component_id(),
        };
        let addressed =
            |(system, component, request)| Addressed { from, system, component, request };
        requests.get_or_insert_with(Vec::new).extend(request.map(addressed));
    }
    requests
}

/// The target's system and component, and the request.
fn parse(id: u32, payload: &[u8]) -> Result<Option<(u8, u8, Request)>, ParserError> {
    // A payload of version 1 is one of version 2 without its extensions.
    fn data<D: MessageData>(payload: &[u8]) -> Result<D, ParserError> {
        D::deser(MavlinkVersion::V2, &payload[..payload.len().min(D::ENCODED_LEN)])
    }
    macro_rules! request {
        ($message:ty, $it:ident => $request:expr) => {{
            let $it: $message = data(payload)?;
            ($it.target_system, $it.target_component, $request)
        }};
        (command $message:ty, $number:ident, $it:ident => $request:expr) => {{
            let WithCommand::<$message>($number, $it) = data(payload)?;
            ($it.target_system, $it.target_component, $request)
        }};
    }
    macro_rules! transfer {
        ($message:ty, $it:ident => $step:expr) => {
            request!($message, $it => Request::Transfer($it.mission_type, $step))
        };
    }
    macro_rules! steering {
        ($message:ty) => {
            request!($message, it => Request::Steering(<$message>::NAME))
        };
    }
    let name = |id: &[u8; 16]| {
        String::from_utf8_lossy(id.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    };
    Ok(Some(match id {
        COMMAND_LONG_DATA::ID => request!(command COMMAND_LONG_DATA, number, it => {
            let all = [it.param1, it.param2, it.param3, it.param4, it.param5, it.param6, it.param7];
            Request::Command(Command { number, frame: None, parameters: all.map(decimal) })
        }),
        COMMAND_INT_DATA::ID => request!(command COMMAND_INT_DATA, number, it => {
            let first = [it.param1, it.param2, it.param3, it.param4];
            Request::Command(Command::of_integers(number, it.frame, first, (it.x, it.y, it.z)))
        }),
        SET_MODE_DATA::ID => {
            let it: SET_MODE_DATA = data(payload)?;
            (it.target_system, 0, Request::SetMode(it.custom_mode))
        }
        PARAM_REQUEST_LIST_DATA::ID => {
            request!(PARAM_REQUEST_LIST_DATA, it => Request::ListParameters)
        }
        PARAM_REQUEST_READ_DATA::ID => request!(PARAM_REQUEST_READ_DATA, it => {
            Request::ReadParameter { name: name(&it.param_id), index: it.param_index }
        }),
        PARAM_SET_DATA::ID => request!(PARAM_SET_DATA, it => {
            Request::SetParameter { name: name(&it.param_id), value: it.param_value }
        }),
        MISSION_COUNT_DATA::ID => {
            transfer!(MISSION_COUNT_DATA, it => Transfer::BeginUpload { count: it.count })
        }
        MISSION_ITEM_INT_DATA::ID => request!(command MISSION_ITEM_INT_DATA, number, it => {
            Request::Transfer(it.mission_type, Transfer::Item(WithCommand(number, it)))
        }),
        MISSION_ITEM_DATA::ID => request!(command MISSION_ITEM_DATA, number, it => {
            Request::Transfer(it.mission_type, Transfer::Item(WithCommand(number, in_integers(&it))))
        }),
        MISSION_ACK_DATA::ID => {
            let it: MISSION_ACK_DATA = data(payload)?;
            // That is how a download ends.
            if it.mavtype == MavMissionResult::MAV_MISSION_ACCEPTED {
                return Ok(None);
            }
            (
                it.target_system,
                it.target_component,
                Request::Transfer(it.mission_type, Transfer::Cancel),
            )
        }
        MISSION_REQUEST_LIST_DATA::ID => {
            transfer!(MISSION_REQUEST_LIST_DATA, it => Transfer::BeginDownload)
        }
        MISSION_REQUEST_INT_DATA::ID => {
            transfer!(MISSION_REQUEST_INT_DATA, it => Transfer::RequestItem { seq: it.seq })
        }
        MISSION_REQUEST_DATA::ID => {
            transfer!(MISSION_REQUEST_DATA, it => Transfer::RequestItem { seq: it.seq })
        }
        MISSION_CLEAR_ALL_DATA::ID => transfer!(MISSION_CLEAR_ALL_DATA, it => Transfer::Clear),
        MISSION_SET_CURRENT_DATA::ID => {
            request!(MISSION_SET_CURRENT_DATA, it => Request::SetCurrentItem(it.seq))
        }
        FILE_TRANSFER_PROTOCOL_DATA::ID => {
            request!(FILE_TRANSFER_PROTOCOL_DATA, it => Request::File(it.payload.into()))
        }
        MANUAL_CONTROL_DATA::ID => {
            let it: MANUAL_CONTROL_DATA = data(payload)?;
            (it.target, 0, Request::Steering(MANUAL_CONTROL_DATA::NAME))
        }
        RC_CHANNELS_OVERRIDE_DATA::ID => steering!(RC_CHANNELS_OVERRIDE_DATA),
        SET_ATTITUDE_TARGET_DATA::ID => steering!(SET_ATTITUDE_TARGET_DATA),
        SET_POSITION_TARGET_LOCAL_NED_DATA::ID => steering!(SET_POSITION_TARGET_LOCAL_NED_DATA),
        SET_POSITION_TARGET_GLOBAL_INT_DATA::ID => steering!(SET_POSITION_TARGET_GLOBAL_INT_DATA),
        _ => return Ok(None),
    }))
}

fn in_integers(item: &MISSION_ITEM_DATA) -> MISSION_ITEM_INT_DATA {
    let MISSION_ITEM_DATA {
        param1,
        param2,
        param3,
        param4,
        z,
        seq,
        frame,
        current,
        autocontinue,
        ..
    } = *item;
    let scale = if frame == MavFrame::MAV_FRAME_MISSION { 1.0 } else { 1e7 };
    let [x, y] = [item.x, item.y].map(|it| (decimal(it) * scale).round() as i32);
    MISSION_ITEM_INT_DATA {
        param1,
        param2,
        param3,
        param4,
        x,
        y,
        z,
        seq,
        frame,
        current,
        autocontinue,
        ..MISSION_ITEM_INT_DATA::default()
    }
}
