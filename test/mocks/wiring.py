"""A valve and a sensor on a controller's digital signals."""


class Wiring:
    def __init__(self, plant):
        self._plant, self._pins = plant, plant.cell.gripper_driver
        self.outputs = {self._pins.open_output} - {None}  # those that are on; it starts open
        self.both_coils_were_on = False
        self.broken = False

    def write(self, output, level):
        pins = self._pins
        self._plant.commands.append("output")
        if self.broken:
            return
        (self.outputs.add if level else self.outputs.discard)(output)
        closing, opening = pins.close_output in self.outputs, pins.open_output in self.outputs
        self.both_coils_were_on |= closing and opening
        gripper = self._plant.cell.gripper_model
        if pins.close_output is None:  # a spring closes it
            closing = not opening
        elif pins.open_output is not None and not gripper.cup and closing == opening:
            return  # a valve with two coils stays where it is
        self._plant.grip(gripper.closed if closing else 0)

    @property
    def inputs(self):
        pins = self._pins
        on = pins.sensor_input is not None and self._plant.world.holding == pins.sensor_holding
        return {pins.sensor_input} if on else set()

    def fail(self):
        self.broken = True
