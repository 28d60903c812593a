<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-reloclab">
    <comment>Relocation Lab lesson</comment>
    <icon name="reloclab"/>
    <glob pattern="*.reloclab"/>
  </mime-type>
</mime-info>
