//! A private stand-in for /dev/shm, where the C library keeps semaphores and shared memory.
//!
//! The real folder is shared by the whole machine, so it stays closed. Each name that a run makes
//! there becomes a file in memory instead, which only that run can reach and which ends with it.

use super::errno::checked;
use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

/// The most objects that a run may create. Each takes one of the helper's descriptors until the run ends.
const MAX_OBJECTS: usize = 800;
const MAX_NAMES: usize = 2 * MAX_OBJECTS;

/// The objects that one run has created in the emulated /dev/shm, and their names.
#[derive(Default)]
pub struct SharedMemory {
    /// Every object created. An unlinked one is kept too, as it may still be in use and must be counted.
    objects: Vec<File>,
    names: HashMap<Vec<u8>, usize>,
}

/// The object's name, if the path is that of a file directly in /dev/shm.
pub fn object_name(path: &[u8]) -> Option<&[u8]> {
    path.strip_prefix(b"/dev/shm/")
        .filter(|name| !name.is_empty() && !name.contains(&b'/'))
}

fn errno<T>(number: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(number))
}

impl SharedMemory {
    /// Acts as open(2) would with these flags. The password lets the helper make a file in memory.
    pub fn open(&mut self, name: &[u8], flags: i32, password: u64) -> io::Result<&File> {
        let may_create = flags & libc::O_CREAT != 0;
        let index = match self.names.get(name) {
            Some(_) if may_create && flags & libc::O_EXCL != 0 => return errno(libc::EEXIST),
            Some(&index) => index,
            None if may_create => self.create(name, password)?,
            None => return errno(libc::ENOENT),
        };
        if flags & libc::O_TRUNC != 0 {
            self.objects[index].set_len(0)?;
        }
        Ok(&self.objects[index])
    }

    fn create(&mut self, name: &[u8], password: u64) -> io::Result<usize> {
        if self.objects.len() >= MAX_OBJECTS {
            return errno(libc::ENOSPC);
        }
        // SAFETY: the name is a live C string, and the call reads no argument after its flags.
        let descriptor = checked(unsafe {
            libc::syscall(
                libc::SYS_memfd_create,
                c"shared".as_ptr(),
                libc::MFD_CLOEXEC,
                0usize,
                0usize,
                password,
            )
        })?;
        // SAFETY: the new descriptor has no other owner.
        self.objects
            .push(unsafe { File::from_raw_fd(descriptor as i32) });
        self.names.insert(name.into(), self.objects.len() - 1);
        Ok(self.objects.len() - 1)
    }

    pub fn link(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        let Some(&index) = self.names.get(old) else {
            return errno(libc::ENOENT);
        };
        if self.names.contains_key(new) {
            return errno(libc::EEXIST);
        }
        if self.names.len() >= MAX_NAMES {
            return errno(libc::ENOSPC);
        }
        self.names.insert(new.into(), index);
        Ok(())
    }

    pub fn unlink(&mut self, name: &[u8]) -> io::Result<()> {
        match self.names.remove(name) {
            Some(_) => Ok(()),
            None => errno(libc::ENOENT),
        }
    }

    /// The memory that the objects hold, whether or not a program has them mapped.
    pub fn bytes(&self) -> u64 {
        use std::os::unix::fs::MetadataExt;
        let sizes = self
            .objects
            .iter()
            .filter_map(|object| object.metadata().ok());
        sizes.map(|file| file.blocks() * 512).sum()
    }
}
