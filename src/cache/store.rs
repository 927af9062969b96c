//! Entries on disk. No lock is taken: an entry appears by a rename, and counts only if its checksum holds.
//!
//! An entry is the file `v1/BUCKET/KEY`: a 32-byte BLAKE3 hash of the rest, keyed by `KEY`, then its fields, each
//! after its length as 8 little-endian bytes. A change to that, or to the fields, needs a new [`FORMAT`].

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, mem};

use super::Key;
use crate::cleanup;

const FORMAT: &str = "v1";
/// Each has its share of the limit, so that a write lists only a small part of the cache.
const BUCKETS: u8 = 32;
const DEFAULT_MEBIBYTES: u64 = 1024;

pub struct Store {
    root: PathBuf,
    /// In bytes.
    pub limit: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

impl Store {
    /// The one that the environment names.
    pub fn of_user() -> Option<Self> {
        let mebibytes = env::var("RLLC_CACHE_MIB").ok().and_then(|number| number.parse().ok());
        Some(Self::new(&super::folder()?, mebibytes.unwrap_or(DEFAULT_MEBIBYTES).saturating_mul(1 << 20)))
    }

    pub fn new(folder: &Path, limit: u64) -> Self {
        Self { root: folder.join(FORMAT), limit }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Nothing for an entry that is missing, damaged or someone else's.
    pub fn get(&self, key: &Key) -> Option<Vec<Vec<u8>>> {
        // Opening a pipe that stands in its place must not wait.
        let mut file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(self.path(key)).ok()?;
        file.metadata().ok().filter(|file| file.is_file() && is_private(file) && file.len() <= self.share())?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (checksum, mut rest) = bytes.split_first_chunk()?;
        if blake3::keyed_hash(key.as_bytes(), rest) != *checksum {
            return None;
        }
        _ = file.set_modified(SystemTime::now());
        let mut fields = Vec::new();
        while let Some((length, after)) = rest.split_first_chunk() {
            let field;
            (field, rest) = after.split_at_checked(u64::from_le_bytes(*length) as usize)?;
            fields.push(field.to_vec());
        }
        Some(fields)
    }

    pub fn put(&self, key: &Key, fields: &[&[u8]]) -> io::Result<()> {
        let mut bytes = vec![0; blake3::OUT_LEN];
        for field in fields {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(*field);
        }
        let (checksum, rest) = bytes.split_at_mut(blake3::OUT_LEN);
        checksum.copy_from_slice(blake3::keyed_hash(key.as_bytes(), rest).as_bytes());
        if bytes.len() as u64 > self.share().min(file_size_limit()) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let bucket = self.bucket(key.as_bytes()[0]);
        DirBuilder::new().recursive(true).mode(0o700).create(&bucket)?;
        // A link, or another's folder, could make the eviction remove what is not ours.
        if ![&self.root, &bucket].iter().all(|folder| is_own_folder(folder)) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        {
            let _uninterrupted = cleanup::lock();
            let mut draft = tempfile::NamedTempFile::new_in(&bucket)?;
            draft.write_all(&bytes)?;
            draft.persist(self.path(key))?;
        }
        self.evict(&bucket)
    }

    /// Removes the least recently used. The draft of a killed writer ages like any entry.
    fn evict(&self, bucket: &Path) -> io::Result<()> {
        let mut files = files_in(bucket)?;
        files.sort_by_key(|(_, file)| file.modified().ok());
        let mut total: u64 = files.iter().map(|(_, file)| file.len()).sum();
        for (path, file) in files {
            if total > self.share() {
                _ = fs::remove_file(path);
                total -= file.len();
            }
        }
        Ok(())
    }

    pub fn usage(&self) -> io::Result<Usage> {
        let files = self.files()?;
        Ok(Usage { entries: files.len(), bytes: files.iter().map(|(_, file)| file.len()).sum() })
    }

    pub fn clear(&self) -> io::Result<()> {
        self.files()?.iter().try_for_each(|(path, _)| match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        })
    }

    fn files(&self) -> io::Result<Vec<(PathBuf, Metadata)>> {
        let buckets = (0..BUCKETS).map(|number| self.bucket(number)).filter(|bucket| is_own_folder(bucket));
        Ok(buckets.map(|bucket| files_in(&bucket)).collect::<io::Result<Vec<_>>>()?.concat())
    }

    fn share(&self) -> u64 {
        self.limit / u64::from(BUCKETS)
    }

    fn bucket(&self, number: u8) -> PathBuf {
        self.root.join(format!("{:02x}", number % BUCKETS))
    }

    pub fn path(&self, key: &Key) -> PathBuf {
        self.bucket(key.as_bytes()[0]).join(key.to_hex().as_str())
    }
}

/// Leaves out those that another process removes meanwhile.
fn files_in(folder: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let entries = fs::read_dir(folder)?.flatten();
    Ok(entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok().filter(Metadata::is_file)?))).collect())
}

fn is_own_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|folder| folder.is_dir() && is_private(&folder))
}

/// Whether only the user can have written it.
fn is_private(file: &Metadata) -> bool {
    // SAFETY: `geteuid` has no precondition.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// A write past it would end the process by a signal.
fn file_size_limit() -> u64 {
    // SAFETY: all zeroes is a valid limit, and `getrlimit` only fills it in.
    unsafe {
        let mut limit: libc::rlimit = mem::zeroed();
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
        limit.rlim_cur
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use super::*;

    /// All in one bucket.
    fn key(number: u8) -> Key {
        Key::from_bytes(std::array::from_fn(|index| if index == 1 { number } else { 0 }))
    }

    #[test]
    fn an_entry_comes_back_only_whole_and_under_its_own_key() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), 1 << 20);
        store.put(&key(1), &[b"one", b"", b"three"]).unwrap();
        assert_eq!(store.get(&key(1)).unwrap(), [&b"one"[..], b"", b"three"]);
        fs::copy(store.path(&key(1)), store.path(&key(2))).unwrap();
        assert_eq!(store.get(&key(2)), None);
        let whole = fs::read(store.path(&key(1))).unwrap();
        for index in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped, &whole[..index]] {
                fs::write(store.path(&key(1)), damaged).unwrap();
                assert_eq!(store.get(&key(1)), None);
            }
        }
    }

    #[test]
    fn the_least_recently_used_goes_first() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), 300 * u64::from(BUCKETS));
        for number in [1, 2] {
            store.put(&key(number), &[&[0; 100]]).unwrap();
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            fs::File::open(store.path(&key(number))).unwrap().set_modified(written).unwrap();
        }
        store.get(&key(1)).unwrap();
        store.put(&key(3), &[&[0; 100]]).unwrap();
        assert!(store.put(&key(4), &[&[0; 300]]).is_err());
        assert_eq!([1, 2, 3, 4].map(|number| store.get(&key(number)).is_some()), [true, false, true, false]);
    }

    #[test]
    fn entries_are_private_and_one_that_others_may_write_is_not_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), 1 << 20);
        store.put(&key(1), &[b"x"]).unwrap();
        for path in [store.root.clone(), store.path(&key(1))] {
            assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0);
        }
        fs::set_permissions(store.path(&key(1)), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(store.get(&key(1)), None);
    }
}
