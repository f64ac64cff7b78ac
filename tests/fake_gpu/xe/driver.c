/* The xe driver's side of the fake, written against the kernel's own header. Debian 12 has none, so the
 * tests compile this once they have Debian 13's. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

#include "xe_drm.h"

int fake_add_oa_config(const char* guid, unsigned registers);
int fake_open_oa_stream(uint64_t config, unsigned exponent, unsigned report_size, int bare);
uint64_t fake_gpu_ticks(int64_t time);

static const struct drm_xe_engine_class_instance engines[] = {{DRM_XE_ENGINE_CLASS_RENDER, 0, 0},
                                                              {DRM_XE_ENGINE_CLASS_VIDEO_DECODE, 0, 1},
                                                              {DRM_XE_ENGINE_CLASS_VIDEO_DECODE, 2, 1}};
enum { render_unit = 3, media_unit = 4 };

static int fail(int error) {
  errno = error;
  return -1;
}

static unsigned device_id(void) {
  unsigned id = 0;
  FILE* file = fopen("/sys/fake/device", "re");
  if (fscanf(file, "%x", &id) != 1) id = 0;
  fclose(file);
  return id;
}

static char* add_mask(char* at, int gt, int type, uint64_t bits) {
  const struct drm_xe_query_topology_mask mask = {gt, type, sizeof bits};
  return mempcpy(mempcpy(at, &mask, sizeof mask), &bits, sizeof bits);
}

static char* add_unit(char* at, int id, int type, int first_engine, int count) {
  const struct drm_xe_oa_unit unit = {
      .oa_unit_id = id, .oa_unit_type = type, .oa_timestamp_freq = 12000000, .num_engines = count};
  return mempcpy(mempcpy(at, &unit, sizeof unit), engines + first_engine, count * sizeof engines[0]);
}

static int read_cycles(struct drm_xe_query_engine_cycles* cycles) {
  struct timespec time;
  if (memcmp(&cycles->eci, engines, sizeof engines[0]) != 0) return fail(EINVAL);
  clock_gettime(cycles->clockid, &time);
  cycles->cpu_timestamp = time.tv_sec * 1000000000ULL + time.tv_nsec;
  cycles->engine_cycles = fake_gpu_ticks(cycles->cpu_timestamp);
  return 0;
}

static int query(struct drm_xe_device_query* request) {
  uint64_t answer[64] = {0};
  char* end = (char*)answer;
  switch (request->query) {
    case DRM_XE_DEVICE_QUERY_ENGINES: {
      struct drm_xe_query_engines* list = (void*)answer;
      for (; list->num_engines < 3; ++list->num_engines)
        list->engines[list->num_engines].instance = engines[list->num_engines];
      end = (char*)(list->engines + 3);
      break;
    }
    case DRM_XE_DEVICE_QUERY_CONFIG: {
      struct drm_xe_query_config* config = (void*)answer;
      config->num_params = 5;
      config->info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = 7 << 16 | device_id();
      end = (char*)(config->info + 5);
      break;
    }
    case DRM_XE_DEVICE_QUERY_GT_LIST: {
      struct drm_xe_query_gt_list* list = (void*)answer;
      list->num_gt = 1;
      list->gt_list[0].reference_clock = 12000000;
      end = (char*)(list->gt_list + 1);
      break;
    }
    case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
      end = add_mask(end, 0, DRM_XE_TOPO_DSS_GEOMETRY, 0x03);
      end = add_mask(end, 0, DRM_XE_TOPO_DSS_COMPUTE, 0x06);
      end = add_mask(end, 0, DRM_XE_TOPO_L3_BANK, 0xffff);
      end = add_mask(end, 0, device_id() == 0x9a49 ? DRM_XE_TOPO_EU_PER_DSS : DRM_XE_TOPO_SIMD16_EU_PER_DSS,
                     0xff);
      end = add_mask(end, 1, DRM_XE_TOPO_DSS_COMPUTE, 0xf0);
      break;
    case DRM_XE_DEVICE_QUERY_OA_UNITS: {
      struct drm_xe_query_oa_units* units = (void*)answer;
      units->num_oa_units = 2;
      end = add_unit((char*)units->oa_units, render_unit, DRM_XE_OA_UNIT_TYPE_OAG, 0, 1);
      end = add_unit(end, media_unit, DRM_XE_OA_UNIT_TYPE_OAM, 1, 2);
      break;
    }
    case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
      if (request->size != sizeof(struct drm_xe_query_engine_cycles)) return fail(EINVAL);
      return read_cycles((void*)(uintptr_t)request->data);
    default:
      return fail(EINVAL);
  }
  const size_t size = end - (char*)answer;
  if (request->size != 0 && request->size != size) return fail(EINVAL);
  if (request->size != 0) memcpy((void*)(uintptr_t)request->data, answer, size);
  request->size = size;
  return 0;
}

static int open_stream(uint64_t next) {
  uint64_t values[16] = {0};
  while (next != 0) {
    const struct drm_xe_ext_set_property* property = (void*)(uintptr_t)next;
    if (property->base.name != DRM_XE_OA_EXTENSION_SET_PROPERTY || property->pad != 0) return fail(EINVAL);
    values[property->property % 16] = property->value;
    next = property->base.next_extension;
  }
  const int is_xe2 = device_id() != 0x9a49;
  const uint64_t format =
      is_xe2 ? DRM_XE_OA_FMT_TYPE_PEC | 1 << 8 | 1 << 16 : DRM_XE_OA_FMT_TYPE_OAG | 5 << 8;
  if (values[DRM_XE_OA_PROPERTY_OA_UNIT_ID] != render_unit || !values[DRM_XE_OA_PROPERTY_SAMPLE_OA] ||
      values[DRM_XE_OA_PROPERTY_OA_FORMAT] != format)
    return fail(EINVAL);
  return fake_open_oa_stream(values[DRM_XE_OA_PROPERTY_OA_METRIC_SET],
                             values[DRM_XE_OA_PROPERTY_OA_PERIOD_EXPONENT], is_xe2 ? 576 : 256, 1);
}

static int observe(const struct drm_xe_observation_param* request) {
  const struct drm_xe_oa_config* config = (void*)(uintptr_t)request->param;
  if (request->observation_type != DRM_XE_OBSERVATION_TYPE_OA) return fail(EINVAL);
  if (request->observation_op == DRM_XE_OBSERVATION_OP_STREAM_OPEN) return open_stream(request->param);
  if (request->observation_op != DRM_XE_OBSERVATION_OP_ADD_CONFIG || !config->regs_ptr) return fail(EINVAL);
  return fake_add_oa_config(config->uuid, config->n_regs);
}

int fake_ioctl(int descriptor, unsigned long request, void* argument) __asm__("ioctl");
int fake_ioctl(int descriptor, unsigned long request, void* argument) {
  if (request == DRM_IOCTL_XE_DEVICE_QUERY) return query(argument);
  if (request == DRM_IOCTL_XE_OBSERVATION) return observe(argument);
  if (request == DRM_XE_OBSERVATION_IOCTL_STATUS) {
    ((struct drm_xe_oa_stream_status*)argument)->oa_status = DRM_XE_OASTATUS_BUFFER_OVERFLOW;
    return 0;
  }
  if (_IOC_TYPE(request) == 'd') return fail(EINVAL);
  return ((int (*)(int, unsigned long, void*))dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, argument);
}
