//! Opening the store, and its connections.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::migrations::{FORMAT, migrations};

const FILE: &str = "anygame.sqlite";
/// "anyg"
const APPLICATION_ID: i32 = 0x616e_7967;
/// How long to wait for another process that is writing.
const PATIENCE: Duration = Duration::from_secs(20);
/// The lock that a process holds while it opens the store.
const OPENING: &str = "open";
const READERS_KEPT: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the store in {}: {cause}", folder.display())]
    Open { folder: PathBuf, cause: String },
    #[error("{} is not a store of anygame's", .0.display())]
    Foreign(PathBuf),
    #[error(
        "{} is from a newer release of anygame (format {version}; this one reads up to {}), and was left untouched",
        path.display(),
        FORMAT
    )]
    TooNew { path: PathBuf, version: usize },
    #[error("an earlier release of anygame is using {}; stop it, so that its store can be upgraded", .0.display())]
    InUseByEarlierRelease(PathBuf),
    #[error("cannot lock {}: {cause}", path.display())]
    Lock { path: PathBuf, cause: std::io::Error },
    #[error("the store was opened only to be read")]
    ReadOnly,
    #[error("the store failed: {0}; nothing was changed. Is the disk full?")]
    Full(rusqlite::Error),
    #[error("the store failed: {0}")]
    Sql(rusqlite::Error),
}

pub type Stored<T = ()> = Result<T, StoreError>;

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::Full(error),
            _ => Self::Sql(error),
        }
    }
}

/// In milliseconds since 1970.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

/// In milliseconds.
pub const DAY: i64 = 86_400_000;

/// A part of a list.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub offset: u32,
    pub size: u32,
}

impl Page {
    pub const ALL: Self = Self { offset: 0, size: u32::MAX };
}

/// As the end of a query.
impl std::fmt::Display for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "LIMIT {} OFFSET {}", self.size, self.offset)
    }
}

pub struct Store {
    folder: PathBuf,
    readers: Mutex<Vec<Connection>>,
    /// `None` if it was opened only to be read. It closes last, and so folds the log into the file.
    writer: Mutex<Option<Connection>>,
}

impl Store {
    /// Makes the folder and the store if need be, and brings an older store up to date.
    pub fn open(folder: &Path) -> Stored<Self> {
        let in_folder = |error: &dyn std::fmt::Display| StoreError::Open {
            folder: folder.to_owned(),
            cause: error.to_string(),
        };
        std::fs::create_dir_all(folder).map_err(|error| in_folder(&error))?;
        let store = Self { folder: folder.to_owned(), writer: Mutex::default(), readers: Mutex::default() };
        // Two processes that both found it missing would both create the tables.
        let opening = store.lock_file(OPENING)?;
        opening.lock().map_err(|error| in_folder(&error))?;
        let exists = folder.join(FILE).exists();
        let is_outdated = !exists || store.version()? < FORMAT;
        if exists && is_outdated && store.has_claims()? {
            return Err(StoreError::InUseByEarlierRelease(folder.to_owned()));
        }
        let mut writer = Connection::open(folder.join(FILE)).map_err(|error| in_folder(&error))?;
        writer.busy_timeout(PATIENCE)?;
        // FULL, so that what is acknowledged outlives a power cut too. macOS needs fullfsync for that.
        writer.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA application_id = {APPLICATION_ID}"
        ))?;
        if is_outdated {
            // Keys that a migration replaces by their hashes must stay behind neither in free pages nor in the log.
            writer.execute_batch("PRAGMA secure_delete = ON")?;
            migrations().to_latest(&mut writer).map_err(|error| in_folder(&error))?;
            writer.execute_batch("PRAGMA secure_delete = OFF; PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        writer.execute_batch("PRAGMA foreign_keys = ON")?;
        Ok(Self { writer: Mutex::new(Some(writer)), ..store })
    }

    /// The store in this folder if there is one, without making or changing anything.
    pub fn peek(folder: &Path) -> Stored<Option<Self>> {
        let store = Self { folder: folder.to_owned(), writer: Mutex::default(), readers: Mutex::default() };
        Ok((folder.join(FILE).exists() && store.version()? > 0).then_some(store))
    }

    /// Refuses a file that is not ours, or is from a newer release.
    fn version(&self) -> Stored<usize> {
        let path = self.folder.join(FILE);
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        let found = self.read(|reader| {
            reader.query_row(query, [], |row| {
                Ok((row.get::<_, i32>(0)?, row.get::<_, u32>(1)? as usize, row.get::<_, i64>(2)?))
            })
        });
        self.readers.lock().clear();
        match found
            .map_err(|error| StoreError::Open { folder: self.folder.clone(), cause: error.to_string() })?
        {
            (owner, _, 1..) if owner != APPLICATION_ID => Err(StoreError::Foreign(path)),
            (_, version, _) if version > FORMAT => Err(StoreError::TooNew { path, version }),
            (_, version, _) => Ok(version),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn lock_file(&self, name: &str) -> Stored<File> {
        let path = self.folder.join("locks").join(name);
        let file = std::fs::create_dir_all(self.folder.join("locks")).and_then(|()| File::create(&path));
        file.map_err(|cause| StoreError::Lock { path, cause })
    }

    /// Takes a job for this process, until the file is dropped or the process dies. `None` if it is taken.
    pub fn claim(&self, job: &str) -> Stored<Option<File>> {
        let file = self.lock_file(job)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => {
                Err(StoreError::Lock { path: self.folder.join("locks").join(job), cause })
            }
        }
    }

    /// Whether a server or a tournament is running on this store.
    fn has_claims(&self) -> Stored<bool> {
        for entry in self.folder.join("locks").read_dir().into_iter().flatten().flatten() {
            let job = entry.file_name();
            if job != OPENING && self.claim(&job.to_string_lossy())?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Copies the log into the file, beside any writing. Otherwise a write now and then waits for that.
    pub fn checkpoint(&self) -> Stored {
        let connection = Connection::open(self.folder.join(FILE))?;
        connection.execute_batch("PRAGMA fullfsync = ON")?;
        Ok(connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?)
    }

    /// Writes the store as it is at one moment into another folder, while others go on writing.
    pub fn copy_into(&self, folder: &Path) -> Stored {
        let source = Connection::open_with_flags(self.folder.join(FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        source.busy_timeout(PATIENCE)?;
        // As bytes, since a path need not be UTF-8.
        source.execute("VACUUM INTO CAST(? AS TEXT)", [folder.join(FILE).as_os_str().as_encoded_bytes()])?;
        let synced = File::options().write(true).open(folder.join(FILE)).and_then(|copy| copy.sync_all());
        synced.map_err(|cause| StoreError::Open { folder: folder.to_owned(), cause: cause.to_string() })
    }

    /// All that `query` reads is of one moment.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Stored<T> {
        let kept = self.readers.lock().pop();
        let mut reader = kept.map_or_else(
            || {
                Connection::open_with_flags(
                    self.folder.join(FILE),
                    OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
                )
            },
            Ok,
        )?;
        let answer = query(&*reader.transaction()?);
        let mut readers = self.readers.lock();
        if readers.len() < READERS_KEPT {
            readers.push(reader);
        }
        Ok(answer?)
    }

    /// All of `change` is on the disk when this returns, or none of it.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> Stored<T> {
        let mut writer = self.writer.lock();
        let writer = writer.as_mut().ok_or(StoreError::ReadOnly)?;
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let answer = change(&transaction)?;
        transaction.commit()?;
        Ok(answer)
    }
}
