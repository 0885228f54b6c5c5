//! The socket and the threads of a MAVLink feed. The protocol is in `swarmtrack-mavlink`.
//!
//! Three threads share the vehicles: the feed's sends reports and heartbeats, one receives, and the
//! flight's own tells of each tick and applies the orders. None waits for another while it holds them.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use socket2::SockRef;
use swarmtrack_input::Value;
use swarmtrack_mavlink::{Datagram, Options, Vehicles};
use swarmtrack_mission::Plan;
use swarmtrack_run::{Event, Run};

use crate::Settings;
use crate::feed::Shared;
use crate::link::resolve;
use crate::queue::QueuedRows;

/// How often heartbeats and timeouts are looked at.
const POLL: Duration = Duration::from_millis(20);

/// The longest that one call on the socket waits.
const SOCKET_TIMEOUT: Duration = Duration::from_millis(100);

/// After this long without a datagram, the peer's name is looked up again: a container that has
/// restarted has a new address.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(5);

/// Room for a command to each of several thousand vehicles at once. Linux's default holds under 300.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// A feed's drones as MAVLink vehicles.
pub struct VehicleLink {
    feed: Arc<Shared>,
    began: Instant,
    state: Mutex<State>,
    /// Asks the flight to call [`Self::obey`], and says whether it will.
    wake: OnceLock<Box<dyn Fn() -> bool + Send + Sync>>,
    is_woken: AtomicBool,
}

struct State {
    vehicles: Vehicles,
    /// `None` until the peer's name has been found.
    connection: Option<Connection>,
}

/// One socket serves every lot. A lot's station is told apart by its port.
#[derive(Clone)]
struct Connection {
    socket: Arc<UdpSocket>,
    /// The station of the first lot.
    peer: SocketAddr,
}

impl Connection {
    /// Keeps `old` if the peer is still where it was.
    fn open(settings: &Settings, old: Option<Self>) -> io::Result<Self> {
        let open = || {
            let peer = resolve(&settings.address)?;
            if let Some(old) = old.filter(|old| old.peer == peer) {
                return Ok(old);
            }
            let local: IpAddr = match peer.ip() {
                IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
                IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
                IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
                IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
            };
            let socket = UdpSocket::bind((local, 0))?;
            // A system that allows less keeps its own size, and stations repeat what is lost.
            let _ = SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
            socket.set_read_timeout(Some(SOCKET_TIMEOUT))?;
            socket.set_write_timeout(Some(SOCKET_TIMEOUT))?;
            Ok(Self { socket: socket.into(), peer })
        };
        open().map_err(|error: io::Error| {
            io::Error::other(format!("cannot send to {}: {error}", settings.destination()))
        })
    }
}

impl VehicleLink {
    pub(crate) fn open(feed: &Arc<Shared>, plan: &Plan, options: Options) -> io::Result<Self> {
        feed.has_audience.store(false, Ordering::SeqCst);
        let connection = feed.open_or_postpone(Connection::open(&feed.settings, None))?;
        Ok(Self {
            feed: feed.clone(),
            began: Instant::now(),
            state: State { vehicles: Vehicles::new(plan, options), connection }.into(),
            wake: OnceLock::new(),
            is_woken: false.into(),
        })
    }

    /// Puts the vehicles on the air. `wake` must not wait: it has the run's thread call
    /// [`Self::obey`] soon, and returns whether that will happen.
    pub fn connect(&self, run: &Run, wake: impl Fn() -> bool + Send + Sync + 'static) {
        let _ = self.wake.set(Box::new(wake));
        self.observe(run, []);
        self.feed.has_audience.store(true, Ordering::SeqCst);
    }

    /// Call it after each tick, with that tick's events. It does nothing before [`Self::connect`].
    pub fn observe<'a>(&self, run: &Run, events: impl IntoIterator<Item = &'a Event>) {
        if self.wake.get().is_some() {
            self.lock().vehicles.observe(run, events, self.began.elapsed());
        }
    }

    /// Passes the oldest order to `apply`, and returns whether there was one. `apply` says how many
    /// drones heard the command, or why it was refused. If more orders wait, the run's thread is woken again.
    pub fn obey(
        &self,
        run: &mut Run,
        apply: impl FnOnce(&mut Run, &Value) -> Result<usize, String>,
    ) -> bool {
        self.is_woken.store(false, Ordering::SeqCst);
        let Some(order) = self.lock().vehicles.next_order() else { return false };
        let outcome = apply(run, &order.command);
        let mut state = self.lock();
        state.vehicles.answer(&order, outcome, run, self.began.elapsed());
        if state.vehicles.has_orders() {
            // The answers to a burst of orders share datagrams. The next poll sends them at the latest.
            self.wake_flight();
        } else {
            self.flush(state);
        }
        true
    }

    /// Returns when the feed is closed and its reports are out.
    pub(crate) fn run(&self) {
        let (has_ended, Shared { queue, settings, .. }) = (AtomicBool::new(false), &*self.feed);
        thread::scope(|scope| {
            // This runs even after a panic, or the scope would wait for the receiver for good.
            let _end = SetOnDrop(&has_ended);
            scope.spawn(|| self.receive_until(&has_ended));
            while let Some(entries) = queue.take(settings.batch_size, POLL) {
                self.send(&entries);
            }
            self.flush(self.lock());
        });
    }

    fn send(&self, entries: &[QueuedRows]) {
        let (mut state, mut sent, mut dropped) = (self.lock(), 0, 0);
        for QueuedRows { frame, rows, .. } in entries {
            for &(row, unix_ms) in rows {
                let is_vehicle = state.vehicles.report((**frame).as_ref(), row, unix_ms);
                *if is_vehicle { &mut sent } else { &mut dropped } += 1;
            }
        }
        state.vehicles.poll(self.began.elapsed());
        self.flush(state);
        self.feed.queue.record_outcome(sent, dropped);
        if dropped > 0 {
            let error = "some drones are no vehicles: their port would be past 65535, or they left over a minute ago";
            self.feed.log_failure(error, "dropping their reports");
        }
    }

    /// Sends what the vehicles have said. It keeps the lock meanwhile, so that messages stay in order.
    fn flush(&self, mut state: MutexGuard<'_, State>) {
        if state.vehicles.has_orders() {
            self.wake_flight();
        }
        let datagrams = state.vehicles.take_datagrams();
        let Some(Connection { socket, peer }) = &state.connection else { return };
        // After an error the rest is left out, so that a network that is down holds nobody up.
        let sent = datagrams.iter().try_for_each(|Datagram { lot, bytes }| {
            socket.send_to(bytes, SocketAddr::new(peer.ip(), peer.port() + lot)).map(drop)
        });
        drop(state);
        if let Err(error) = sent {
            let error = format!("cannot send to {}: {error}", self.feed.settings.destination());
            self.feed.log_failure(&error, "going on");
        }
    }

    fn wake_flight(&self) {
        if !self.is_woken.swap(true, Ordering::SeqCst)
            && !self.wake.get().is_some_and(|wake| wake())
        {
            self.is_woken.store(false, Ordering::SeqCst);
        }
    }

    fn receive_until(&self, has_ended: &AtomicBool) {
        let (mut buffer, mut last_news) = (vec![0; u16::MAX.into()], Instant::now());
        let mut connection = self.lock().connection.clone();
        while !has_ended.load(Ordering::SeqCst) {
            if last_news.elapsed() >= LOOKUP_INTERVAL {
                match Connection::open(&self.feed.settings, connection.clone()) {
                    Ok(found) => connection = Some(found),
                    Err(error) => self.feed.log_failure(&error.to_string(), "trying again"),
                }
                self.lock().connection = connection.clone();
                last_news = Instant::now();
            }
            let received =
                connection.as_ref().map(|it| (it.socket.recv_from(&mut buffer), it.peer));
            match received {
                Some((Ok((size, from)), peer)) => match self.take(&buffer[..size], from, peer) {
                    Ok(()) => last_news = Instant::now(),
                    Err(why) => {
                        self.feed.queue.count_ignored();
                        self.feed.log_failure(
                            &format!("a datagram came from {from}, but {why}"),
                            "ignoring it",
                        );
                    }
                },
                Some((Err(error), _))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                // Windows reports here that nobody listens.
                Some((Err(_), _)) | None => thread::sleep(POLL),
            }
        }
    }

    fn take(
        &self,
        datagram: &[u8],
        from: SocketAddr,
        peer: SocketAddr,
    ) -> Result<(), &'static str> {
        let mut state = self.lock();
        let lot = from
            .port()
            .checked_sub(peer.port())
            .filter(|&lot| from.ip() == peer.ip() && state.vehicles.has_lot(lot));
        let lot =
            lot.ok_or("only the address and the ports that the feed sends to may command it")?;
        let outcome = state.vehicles.receive(lot, datagram, self.began.elapsed());
        self.flush(state);
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}
