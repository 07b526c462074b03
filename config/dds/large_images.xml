<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's shared memory holds 512 kB by default. On a busy machine a larger image then loses
     fragments, and arrives only after a later one has prompted their repair. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="camera" is_default_profile="true">
    <rtps><userTransports><transport_id>images</transport_id></userTransports></rtps>
  </participant>
</profiles>
