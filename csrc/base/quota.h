/* The CPU quota of a container or a service, which Linux keeps in control groups. */
#ifndef VS_BASE_QUOTA_H
#define VS_BASE_QUOTA_H

#include <stddef.h>

/* How many processors' time the tightest quota on this process allows, rounded up. SIZE_MAX if
 * there is none, or none that can be read. `process` is the folder "/proc/self", or a mock of it.
 */
size_t vs_processor_quota(const char *process);

#endif
