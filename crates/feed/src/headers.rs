//! The setting `header`. No message here repeats a value, which may be a secret.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderName, HeaderValue};
use swarmtrack_input::{Field, Value};

use crate::address::Login;
use crate::secrets::Secrets;

const FORM: &str = "must be written as Name: value, such as Authorization: Bearer ${TOKEN}";

/// Takes `Name: value`, a list of those, or a table. A login in the address becomes a header too.
pub fn read(field: Option<Field>, login: Option<&Login>, secrets: &mut Secrets) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if let Some(field) = field {
        for pair in pairs(field.value()) {
            match pair.ok_or(FORM.into()).and_then(|(name, value)| header(name, value, secrets)) {
                Ok((name, _)) if name == AUTHORIZATION && login.is_some() => {
                    field.refuse("has Authorization, and the address has a login; keep one");
                }
                Ok((name, value)) => drop(headers.append(name, value)),
                Err(why) => field.refuse(why),
            }
        }
    }
    if let Some(Login { user, password }) = login {
        let basic = BASE64_STANDARD.encode(format!("{user}:{}", password.as_deref().unwrap_or("")));
        secrets.add(&basic);
        headers
            .extend(HeaderValue::try_from(format!("Basic {basic}")).map(|it| (AUTHORIZATION, it)));
    }
    headers
}

fn pairs(value: &Value) -> Vec<Option<(&str, &str)>> {
    match value {
        Value::Text(line) => vec![line.split_once(':')],
        Value::List(lines) => lines.iter().flat_map(pairs).collect(),
        Value::Object(members) => (members.iter())
            .map(|(name, value)| match value {
                Value::Text(text) | Value::Number(text) => Some((name.as_str(), text.as_str())),
                _ => None,
            })
            .collect(),
        _ => vec![None],
    }
}

fn header(
    name: &str,
    value: &str,
    secrets: &mut Secrets,
) -> Result<(HeaderName, HeaderValue), String> {
    let name = HeaderName::try_from(name.trim()).map_err(|_| FORM)?;
    if name == CONTENT_LENGTH || name == TRANSFER_ENCODING {
        return Err(format!("{name} is set for each batch; remove it"));
    }
    let value =
        secrets.expand(value.trim(), str::to_owned).map_err(|why| format!("{name} {why}"))?;
    // A shell may have put the secret in already. It follows a scheme such as Bearer, if any.
    if name != CONTENT_TYPE {
        secrets.add(value.split_once(' ').map_or(&value, |(_, credentials)| credentials));
    }
    let value = HeaderValue::try_from(value);
    Ok((name.clone(), value.map_err(|_| format!("{name} has a control character; remove it"))?))
}
