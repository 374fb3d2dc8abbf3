//! The device, and the calls to it that fail with an error where wgpu's own would panic.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::Pod;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages, Device, Queue};

pub const NO_ADAPTER: &str = "no graphics adapter was found. Install a driver for Vulkan, Metal, \
    Direct3D 12 or OpenGL; on Debian, mesa-vulkan-drivers has one that needs no GPU";

/// A buffer that is bound must hold one element of its array, even if none is read.
const SMALLEST_BUFFER: u64 = 128;

/// wgpu's settings, less its check of indirect draws. We make none, and with that check NVIDIA's
/// OpenGL gives no device.
pub fn instance_settings() -> wgpu::InstanceDescriptor {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    settings.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    settings
}

/// Asks for all that `adapter` can do, in the window as for a screenshot.
pub fn device_settings(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() }
}

#[derive(Clone)]
pub struct Gpu {
    pub device: Device,
    pub queue: Queue,
    loss: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn new(device: Device, queue: Queue) -> Self {
        let loss = Arc::new(OnceLock::new());
        let note = Arc::clone(&loss);
        device.set_device_lost_callback(move |_, why| {
            let why = if why.is_empty() { why } else { format!(" ({why})") };
            _ = note.set(format!("the graphics device was lost{why}"));
        });
        Self { device, queue, loss }
    }

    /// Any adapter, with no window.
    pub fn headless() -> Result<Self> {
        let instance = wgpu::Instance::new(instance_settings());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
        let adapter = adapter.ok().context(NO_ADAPTER)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&device_settings(&adapter)))
                .context("the graphics adapter cannot be used")?;
        Ok(Self::new(device, queue))
    }

    /// Says so if the device is lost, as it is when its driver restarts.
    pub fn loss(&self) -> Option<&str> {
        self.loss.get().map(String::as_str)
    }

    /// Runs `work`, and makes an error of whatever the device objects to.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        if let Some(loss) = self.loss() {
            bail!("{loss}");
        }
        let scopes = [Validation, Internal, OutOfMemory].map(|it| self.device.push_error_scope(it));
        let result = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match (self.loss(), errors.first()) {
            (Some(loss), _) => Err(anyhow!("{loss}")),
            (None, Some(wgpu::Error::OutOfMemory { .. })) => {
                Err(anyhow!("the GPU is out of memory"))
            }
            (None, Some(error)) => Err(anyhow!("the GPU cannot draw this: {error}")),
            (None, None) => result,
        }
    }

    /// Refuses a buffer of this many bytes if the device would.
    pub fn allows(&self, bytes: u64, usage: BufferUsages) -> Result<()> {
        let limits = self.device.limits();
        let limit = match usage {
            BufferUsages::STORAGE => {
                limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
            }
            _ => limits.max_buffer_size,
        };
        ensure!(bytes <= limit, "it needs a buffer of {bytes} bytes, and the GPU allows {limit}");
        Ok(())
    }

    pub fn upload<T: Pod>(&self, items: &[T], usage: BufferUsages) -> Result<Buffer> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        self.allows(bytes.len() as u64, usage)?;
        // `create_buffer_init` would panic if there were no memory, or no device.
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: SMALLEST_BUFFER.max(bytes.len() as u64),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, bytes);
        Ok(buffer)
    }

    /// Binds `resources` to the numbers from zero on.
    pub fn bind<'a>(
        &self,
        layout: &BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &(0..).zip(resources).map(entry).collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}
