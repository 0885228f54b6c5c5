//! The addresses of the broker and the store of jobs. No message quotes one, since it may hold a
//! password.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use url::Url;

/// One NATS server, or several of one cluster. It is shown without its login.
#[derive(Clone)]
pub struct NatsAddress {
    /// Each as `scheme://host:port`.
    pub servers: Vec<String>,
    /// A user and a password, or a token alone.
    pub login: Option<(String, Option<String>)>,
}

impl FromStr for NatsAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "must be nats://HOST:PORT or tls://HOST:PORT, or several with commas between; \
                            USER:PASSWORD@ or TOKEN@ may precede HOST, with any of ,/?#@ percent-encoded";
        let mut address = Self { servers: Vec::new(), login: None };
        for server in text.split(',') {
            let url = Url::parse(server.trim()).map_err(|_| FORM)?;
            let is_plain = ["nats", "tls"].contains(&url.scheme())
                && ["", "/"].contains(&url.path())
                && url.query().or(url.fragment()).is_none();
            let host = url.host_str().filter(|_| is_plain).ok_or(FORM)?;
            let port = url.port().unwrap_or(4222);
            address.servers.push(format!("{}://{host}:{port}", url.scheme()));
            if !url.username().is_empty() || url.password().is_some() {
                let login = (decoded(url.username()), url.password().map(decoded));
                if *address.login.get_or_insert(login.clone()) != login {
                    return Err("has different logins, but all servers of a cluster take one");
                }
            }
        }
        Ok(address)
    }
}

impl fmt::Display for NatsAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.servers.join(","))
    }
}

impl fmt::Debug for NatsAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Where missions and results are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoreAddress {
    /// A folder that every server and worker has mounted.
    Folder(PathBuf),
    /// A bucket in S3, or in a server that speaks its protocol.
    Bucket {
        /// The bucket's name.
        name: String,
        /// Begins every key. It may be empty.
        prefix: String,
    },
}

impl FromStr for StoreAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "must be file:///ABSOLUTE/FOLDER, with three slashes, or s3://BUCKET/PREFIX";
        let url = Url::parse(text.trim()).map_err(|_| FORM)?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err("takes no login or query; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
        }
        match (url.scheme(), url.host_str(), url.port(), url.fragment()) {
            ("file", None, _, None) => url.to_file_path().map(Self::Folder).map_err(|()| FORM),
            ("s3", Some(name), None, None) => Ok(Self::Bucket {
                name: name.into(),
                prefix: decoded(url.path().trim_matches('/')),
            }),
            ("s3", _, Some(_), _) => {
                Err("names a bucket, not a server; set AWS_ENDPOINT_URL to that")
            }
            _ => Err(FORM),
        }
    }
}

impl fmt::Display for StoreAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(path) => write!(f, "file://{}", path.display()),
            Self::Bucket { name, prefix } => write!(f, "s3://{name}/{prefix}"),
        }
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_is_decoded_and_never_shown() {
        let address: NatsAddress = "nats://me:p%40ss@a, tls://[::1]:5".parse().unwrap();
        assert_eq!(format!("{address:?}"), "nats://a:4222,tls://[::1]:5");
        assert_eq!(address.login, Some(("me".into(), Some("p@ss".into()))));
    }

    #[test]
    fn a_password_that_would_be_taken_for_a_host_is_refused() {
        for text in ["nats://me:12/34@a", "nats://me:12#34@a", "nats://me:12,34@a", "a:4222"] {
            assert!(text.parse::<NatsAddress>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_store_is_an_absolute_folder_or_a_bucket() {
        assert_eq!("file:///a%20b".parse(), Ok(StoreAddress::Folder("/a b".into())));
        let bucket = StoreAddress::Bucket { name: "b".into(), prefix: "x/y".into() };
        assert_eq!("s3://b/x/y/".parse(), Ok(bucket));
        for text in ["/a", "file://a/b", "s3://key:secret@b", "s3://host:9000/b", "gs://b"] {
            assert!(text.parse::<StoreAddress>().is_err(), "{text}");
        }
    }
}
