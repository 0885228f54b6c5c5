//! The object store, in which an object appears whole or not at all.
//!
//! Below `jobs/ID/` are `order.json` (the job spec), and `SECTOR-CLAIM/tracks` and `events` for each attempt.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{
    ClientConfigKey, GetOptions, MultipartUpload, ObjectStore, ObjectStoreExt, RetryConfig,
};
use swarmtrack_settings::StoreAddress;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::Error;
use crate::stored::{is_id, new_id};

const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// More than a file system stores beside a file's name, so that a probe needs a free block.
const PROBE_BYTES: usize = 8192;

/// For one part of a result, unless `AWS_TIMEOUT` is set. Other requests have the client's 30 s.
const UPLOAD_TIMEOUT: &str = "15m";

/// How much of the store's own error text a message quotes.
const MAX_REASON_CHARS: usize = 600;

const NO_KEYS: &str = "it has no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or \
                       SWARMTRACK_JOBS_MACHINE_CREDENTIALS=true to use the role of this machine or pod";

pub struct Store {
    objects: Arc<dyn ObjectStore>,
    /// The same objects, with time enough to upload results over a slow link.
    uploads: Arc<dyn ObjectStore>,
    /// The first release percent-encoded characters such as `~` in a bucket's prefix. If this prefix
    /// has any, that release's jobs are read and deleted here.
    encoded: Option<Arc<dyn ObjectStore>>,
    address: StoreAddress,
    /// Redacted from error messages, since a store may echo what it was sent.
    secrets: Vec<String>,
}

pub fn job_path(id: &str) -> String {
    format!("jobs/{id}")
}

pub fn spec_path(id: &str) -> String {
    format!("jobs/{id}/order.json")
}

/// Each attempt has its own folder, so that a worker that has lost its claim can overwrite nothing.
pub fn attempt_path(id: &str, sector: u32, claim: &str) -> String {
    format!("jobs/{id}/{sector}-{claim}")
}

impl Store {
    /// Only with `machine_credentials` does it ever ask a metadata service for keys.
    pub fn open(address: &StoreAddress, machine_credentials: bool) -> Result<Self, Error> {
        let failed = |reason: String| Error::Store { address: address.to_string(), reason };
        let (objects, uploads, encoded) = match address {
            StoreAddress::Folder(folder) => {
                is_folder(folder).map_err(failed)?;
                let files = LocalFileSystem::new_with_prefix(folder);
                let files: Arc<dyn ObjectStore> =
                    Arc::new(files.map_err(|error| failed(error.to_string()))?.with_fsync(true));
                (files.clone(), files, None)
            }
            StoreAddress::Bucket { name, prefix } => {
                let below =
                    |builder: AmazonS3Builder, prefix| -> Result<Arc<dyn ObjectStore>, Error> {
                        let bucket = builder.build().map_err(|error| failed(error.to_string()))?;
                        Ok(Arc::new(PrefixStore::new(bucket, prefix)))
                    };
                let builder =
                    |defaults: &[_]| bucket(name, defaults, machine_credentials).map_err(failed);
                let patient = [(Key::Client(ClientConfigKey::Timeout), UPLOAD_TIMEOUT)];
                let encoded = Path::from(prefix.as_str());
                // A prefix with `//` or a control character cannot be a key as it is.
                let exact = Path::parse(prefix).unwrap_or_else(|_| encoded.clone());
                (
                    below(builder(&[])?, exact.clone())?,
                    below(builder(&patient)?, exact.clone())?,
                    (encoded != exact).then(|| below(builder(&[])?, encoded)).transpose()?,
                )
            }
        };
        let secrets = ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map(env::var).into_iter();
        let secrets = secrets.flatten().filter(|secret| !secret.is_empty()).collect();
        Ok(Self { objects, uploads, encoded, address: address.clone(), secrets })
    }

    pub fn is_bucket(&self) -> bool {
        matches!(self.address, StoreAddress::Bucket { .. })
    }

    pub fn failed(&self, reason: impl Display) -> Error {
        let hide = |text: String, secret: &String| text.replace(secret, "***");
        let reason = self.secrets.iter().fold(reason.to_string(), hide);
        let reason = reason.chars().take(MAX_REASON_CHARS).collect();
        Error::Store { address: self.address.to_string(), reason }
    }

    /// Checks that the store can be reached. One that is full passes.
    pub async fn probe(&self) -> Result<(), Error> {
        let ask = async {
            if let StoreAddress::Folder(folder) = self.address.clone() {
                return spawn_blocking(move || is_folder(&folder))
                    .await
                    .map_err(|it| it.to_string())?;
            }
            let listed = self.objects.list_with_delimiter(Some(&"probes".into())).await;
            listed.map(drop).map_err(|error| error.to_string())
        };
        let answer =
            timeout(PROBE_TIMEOUT, ask).await.map_err(|_| self.failed("it does not answer"))?;
        answer.map_err(|reason| self.failed(reason))
    }

    /// Checks that the store can be reached and written.
    pub async fn check_writable(&self) -> Result<(), Error> {
        self.probe().await?;
        let path = format!("probes/{}", new_id());
        self.put(&path, vec![b'.'; PROBE_BYTES]).await?;
        self.objects.delete(&path.into()).await.map_err(|error| self.failed(error))
    }

    /// Refuses to write if the folder has gone, as when it is unmounted. The write would create it
    /// again, where no other machine sees it.
    async fn check_folder(&self) -> Result<(), Error> {
        if matches!(self.address, StoreAddress::Folder(_)) { self.probe().await } else { Ok(()) }
    }

    pub async fn put_in_parts(&self, path: &str) -> Result<Box<dyn MultipartUpload>, Error> {
        self.check_folder().await?;
        self.uploads.put_multipart(&path.into()).await.map_err(|error| self.failed(error))
    }

    /// Like [`Self::put`], for a result, on which no client waits.
    pub async fn upload(&self, path: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.check_folder().await?;
        self.uploads.put(&path.into(), bytes.into()).await.map(drop).map_err(|it| self.failed(it))
    }

    pub async fn put(&self, path: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.check_folder().await?;
        self.objects.put(&path.into(), bytes.into()).await.map(drop).map_err(|it| self.failed(it))
    }

    pub async fn get(&self, path: &str) -> Result<Option<Bytes>, Error> {
        Ok(self.fetch(path, GetOptions::default()).await?.map(|(_, bytes)| bytes))
    }

    /// Part of an object that must have `size` bytes.
    pub async fn part(&self, path: &str, size: u64, range: Range<u64>) -> Result<Bytes, Error> {
        let length = range.end - range.start;
        let options = GetOptions { range: Some(range.into()), ..GetOptions::default() };
        match self.fetch(path, options).await? {
            Some((found, bytes)) if (found, bytes.len() as u64) == (size, length) => Ok(bytes),
            _ => {
                self.probe().await?;
                Err(Error::Unreadable(format!(
                    "{path} is missing from the store {}, or has been changed: submit the job again",
                    self.address
                )))
            }
        }
    }

    /// The object's size, and the bytes that were asked for.
    async fn fetch(&self, path: &str, options: GetOptions) -> Result<Option<(u64, Bytes)>, Error> {
        let fetch = async |objects: &Arc<dyn ObjectStore>| {
            let object = objects.get_opts(&path.into(), options.clone()).await?;
            Ok((object.meta.size, object.bytes().await?))
        };
        match fetch(&self.objects).await {
            Ok(found) => Ok(Some(found)),
            Err(object_store::Error::NotFound { .. }) => match &self.encoded {
                // A policy may well deny everything outside the prefix.
                Some(encoded) => Ok(fetch(encoded).await.ok()),
                None => Ok(None),
            },
            Err(error) => Err(self.failed(error)),
        }
    }

    pub async fn job_ids(&self) -> Result<Vec<String>, Error> {
        let listed = self.objects.list_with_delimiter(Some(&"jobs".into())).await;
        let folders = listed.map_err(|error| self.failed(error))?.common_prefixes;
        let names = folders.iter().filter_map(Path::filename);
        Ok(names.filter(|name| is_id(name)).map(String::from).collect())
    }

    /// Deletes all below a path.
    pub async fn clear(&self, path: &str) -> Result<(), Error> {
        // A listing hides the half-written files that a killed worker leaves in a folder.
        if let StoreAddress::Folder(folder) = &self.address {
            let folder = folder.join(path);
            let removed = spawn_blocking(|| fs::remove_dir_all(folder)).await;
            return match removed.map_err(|error| self.failed(error))? {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.failed(error)),
                _ => self.probe().await,
            };
        }
        let clear = async |objects: &Arc<dyn ObjectStore>| {
            let paths = objects.list(Some(&path.into())).map_ok(|object| object.location).boxed();
            objects.delete_stream(paths).map_ok(drop).try_collect::<()>().await
        };
        if let Some(encoded) = &self.encoded {
            let _ = clear(encoded).await;
        }
        clear(&self.objects).await.map_err(|error| self.failed(error))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.address, f)
    }
}

/// The folder is never created, since a mistyped or unmounted one would then seem to work.
fn is_folder(folder: &std::path::Path) -> Result<(), String> {
    fs::read_dir(folder).map(drop).map_err(|error| format!("{error}; make or mount the folder"))
}

/// The environment overrides the `defaults`.
fn bucket(
    name: &str,
    defaults: &[(Key, &str)],
    machine_credentials: bool,
) -> Result<AmazonS3Builder, String> {
    // An error only means that a provider is installed already.
    #[allow(deprecated, reason = "ring builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = AmazonS3Builder::new();
    for &(key, value) in defaults {
        builder = builder.with_config(key, value);
    }
    // Unlike the library's own reading, this takes an empty variable for unset.
    for (variable, value) in env::vars_os() {
        let variable = variable.to_str().filter(|it| it.starts_with("AWS_"));
        let key = variable.and_then(|it| it.to_ascii_lowercase().parse().ok());
        if let Some((key, value)) =
            key.zip(value.to_str().map(str::trim).filter(|it| !it.is_empty()))
        {
            builder = builder.with_config(key, value);
        }
    }
    if builder.get_config_value(&Key::AccessKeyId).is_none() && !machine_credentials {
        return Err(NO_KEYS.into());
    }
    let endpoint =
        [Key::S3Endpoint, Key::Endpoint].iter().find_map(|it| builder.get_config_value(it));
    // The client panics on an address that it cannot parse.
    match endpoint.map(|it| url::Url::parse(&it).ok().filter(|_| !it.contains([' ', '@']))) {
        None => {}
        Some(Some(url)) if url.scheme() == "https" => {}
        Some(Some(url)) if url.scheme() == "http" => builder = builder.with_allow_http(true),
        Some(_) => {
            return Err("AWS_ENDPOINT_URL must be https://HOST:PORT or http://HOST:PORT".into());
        }
    }
    // With the default of three minutes, a client would wait that long for its 503.
    let retry_timeout = Duration::from_secs(20);
    let retry = RetryConfig { max_retries: 4, retry_timeout, ..RetryConfig::default() };
    Ok(builder.with_bucket_name(name).with_retry(retry))
}
