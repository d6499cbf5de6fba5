/* weft devices: lists the OpenCL devices, and marks the one that Weft would use. */
#include <stdlib.h>

#include "cli/print/results.h"
#include "runtime/devices/profile.h"

static void print_device(const weft_command *command, const weft_device *device, int index,
                         bool is_chosen, const char *profile) {
    if (command->json) {
        json_t *object = json_pack("{si sb}", "index", index, "chosen", is_chosen);
        json_object_update_new(object, weft_json_device(device, profile));
        weft_print_json(object);
        return;
    }
    weft_print("%c %d  %s\n", is_chosen ? '*' : ' ', index, device->name);
    weft_print("     %s, %u compute units, %.1f GiB, profile %s\n", weft_device_kind(device),
               device->compute_units, (double)device->memory_bytes / (1 << 30), profile);
    weft_print("     %s, driver %s\n", device->platform_name, device->driver_version);
}

static weft_status list_devices(const weft_command *command) {
    if (command->words.count)
        return WEFT_REFUSE("devices takes no '%s'; to choose one, give --device",
                           command->words.words[0]);
    const char *profile_name = command->profile ? command->profile : getenv("WEFT_PROFILE");
    const weft_profile *forced = NULL;
    if (profile_name && *profile_name)
        WEFT_TRY(weft_profile_find(profile_name, &forced));
    weft_device_list list;
    WEFT_TRY(weft_device_list_all(&list));
    /* The list is printed even if the choice fails, since the user needs it to correct the
     * choice. */
    int chosen = -1;
    weft_status status = weft_device_choose(
        &list, command->device ? command->device : getenv("WEFT_DEVICE"), &chosen);
    for (int index = 0; index < list.count; index++) {
        const weft_device *device = &list.devices[index];
        print_device(command, device, index, status == WEFT_OK && index == chosen,
                     (forced ? forced : weft_profile_detect(device))->name);
    }
    weft_device_list_release(&list);
    return status;
}

weft_exit weft_verb_devices(const weft_command *command) {
    return weft_complain(list_devices(command));
}
